#pragma once

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith::native {

// Bounds on every value in a buffer of integers. For a tmp they come from the stores to it, since a cell that
// was never written may be taken to hold anything.
Interval stored_range(const Kernel& kernel, const Buffer& buffer);

}  // namespace nestsmith::native
