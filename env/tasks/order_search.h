#pragma once
// A search for good orders of passes. It is as deterministic as the cost that it is given.

#include <nestsmith/ir/kernel.h>

#include <functional>

namespace nestsmith {

struct FoundOrder {
  std::vector<int> passes;  // none twice, and none without effect
  double cost = 0;
};

struct SearchPlan {
  std::function<double(const Kernel&)> cost;  // called once for each state
  size_t most_passes = 0;
  size_t width = 1;               // the orders that it keeps of each length
  std::vector<FoundOrder> seeds;  // to start from, beside the empty order and O3
};

// The cheapest orders that it found, by length and then by cost. The first is the empty one.
std::vector<FoundOrder> search_orders(const Kernel& start, const SearchPlan& plan);

}  // namespace nestsmith
