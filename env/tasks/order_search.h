#pragma once
// A deterministic search for good orders of passes, by the modelled cost.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

struct FoundOrder {
  std::vector<int> passes;  // none twice
  Kernel kernel;
  double modelled = 0;
};

// For each length up to `most_passes`, the few orders of least modelled cost that it found. They come in
// order of length, the empty one first, and no two give the same kernel.
std::vector<FoundOrder> search_orders(const Kernel& start, size_t most_passes);

}  // namespace nestsmith
