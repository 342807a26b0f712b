#pragma once
// The sizes that arrays of given shapes imply.

#include <nestsmith/ir/kernel.h>

namespace nestsmith::python {

// A dimension as a kernel declares it, and its extent in the caller's array.
struct Extent {
  const Expr* dim;
  int64_t value;
};

// The kernel's sizes, in order. Those in `given` come first. A dimension with one size that is still
// unknown then gives that size, as `N + K - 1` does once K is known. The others keep their values, so the
// result may fit no extent.
std::vector<Size> implied_sizes(const Kernel& kernel, std::span<const Size> given,
                                std::span<const Extent> extents);

}  // namespace nestsmith::python
