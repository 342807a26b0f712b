#pragma once
// Which values may an argument take, if the run is to stay in bounds?

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// Both ends are included for integers; floats stay below `hi`.
struct ValueRange {
  double lo = 0;
  double hi = 0;
};

// For each argument that feeds a subscript or a loop bound, a wide range that keeps those in bounds, or that
// comes as near to it as was found. Nothing for the other arguments.
std::vector<std::optional<ValueRange>> input_ranges(const Kernel& kernel);

}  // namespace nestsmith
