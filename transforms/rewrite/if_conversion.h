#pragma once
// if c { X = a } else { X = b }   =>   X = c ? a : b
// A store that only one arm makes runs either way, and then leaves its cell as it was.

#include <nestsmith/transforms/outline.h>
#include <nestsmith/transforms/rewrite/values.h>

namespace nestsmith {

// Straight-line code for `branch`, which stands at `site`. Nothing if it holds more than lets and stores, or
// if running them either way could fault.
std::optional<Block> if_converted(const Outline& outline, const Site& site, const If& branch,
                                  ValueNames& names);

}  // namespace nestsmith
