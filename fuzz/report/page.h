#pragma once
// The frame of a page that needs no network and no scripts.

#include <nestsmith/fuzz/report/markup.h>

namespace nestsmith::fuzz::report {

class Page {
 public:
  // The rules in `style` follow those of style.h.
  explicit Page(std::string_view brand, std::string_view style = {}) : brand_(brand), style_(style) {}

  // A section, with its link in the bar at the top.
  void add(std::string_view id, std::string_view title, const Markup& content);
  [[nodiscard]] Markup whole(std::string_view title, const Markup& header) const;

 private:
  std::string brand_, style_;
  Markup links_, sections_;
};

// One figure of a summary.
Markup tile(std::string_view name, std::string_view value, std::string_view note);

}  // namespace nestsmith::fuzz::report
