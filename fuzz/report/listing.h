#pragma once
// Kernels, and what steps did to them, as parts of a page. Their classes are those of style.h.

#include <nestsmith/fuzz/report/markup.h>

namespace nestsmith::fuzz::report {

constexpr size_t longest_shown_line = 2000;

// The attribute of a <details>.
Markup open_if(bool open);

// A box that folds.
Markup stage(std::string_view label, std::string_view step, const Markup& note, const Markup& content,
             bool guilty, bool open);
Markup kernel_stage(std::string_view kernel);

struct ChangeListing {
  Markup counts;  // of the lines that were added and removed
  Markup rows;
};

ChangeListing change_listing(std::string_view before, std::string_view after);

}  // namespace nestsmith::fuzz::report
