#pragma once
// A script in the making, and the kernel that it has made so far.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/script.h>

#include <unordered_map>

namespace nestsmith::tuning {

// Schedules share most of their steps, so each is tried on each kernel once.
class StepMemo {
 public:
  // Nothing if the step is refused, has no effect, or is too costly to check.
  std::optional<Applied> result_of(const std::string& step, const Outline& outline);

 private:
  std::unordered_map<uint64_t, std::optional<Applied>> results_;
};

class Draft {
 public:
  Draft(const Kernel& start, StepMemo& memo) : history_{start}, memo_(&memo), outline_(start) {}

  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const Kernel& kernel() const { return history_.kernel(); }
  // It and its sites last until the next step.
  [[nodiscard]] const Outline& outline() const { return outline_; }
  // Null if there is none.
  [[nodiscard]] const Site* loop(Name name) const { return outline_.loop(name).value_or(nullptr); }

  // False, with nothing changed, unless the step changes the kernel.
  template <class... Parts>
  bool apply(fmt::format_string<Parts...> format, Parts&&... parts) {
    return apply_text(fmt::format(format, std::forward<Parts>(parts)...));
  }
  bool apply_text(const std::string& step);

  template <class... Parts>
  [[nodiscard]] bool allows(fmt::format_string<Parts...> format, Parts&&... parts) const {
    return memo_->result_of(fmt::format(format, std::forward<Parts>(parts)...), outline_).has_value();
  }

  // Takes back what `steps` applied if it gives false.
  bool attempt(const std::function<bool()>& steps);

 private:
  History history_;
  StepMemo* memo_;
  Outline outline_;
};

}  // namespace nestsmith::tuning
