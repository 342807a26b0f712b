#pragma once
// Which values may an argument take, if the run is to stay in bounds?

#include <nestsmith/ir/run/tensor.h>

namespace nestsmith {

// Both ends are included for integers; floats stay below `hi`.
struct ValueRange {
  double lo = 0;
  double hi = 0;
};

// For each argument that feeds a subscript or a loop bound, a wide range that keeps those in bounds, or that
// comes as near to it as was found. Nothing for the other arguments.
std::vector<std::optional<ValueRange>> input_ranges(const Kernel& kernel);

// Fills one argument as seeded_arguments() does. A smaller tensor gets the first of the same cells.
void seed_argument(Tensor& tensor, size_t position, std::optional<ValueRange> range, uint64_t seed);

}  // namespace nestsmith
