#pragma once
// Reward spaces: each is the drop in one cost, on one scale.

#include <nestsmith/env/benchmark.h>

namespace nestsmith {

enum class RewardForm : uint8_t {
  Raw,   // in the cost's own unit
  Norm,  // as a share of the episode's first cost
  O3,    // as a share of the drop that this pipeline gives
  Oz,
};

struct RewardSpace {
  std::string_view id;
  Cost cost;
  RewardForm form;

  // An episode that ends in an error has this total: its last reward takes back all the others.
  static constexpr double default_value = 0;
  static constexpr bool default_negates_returns = true;

  [[nodiscard]] bool deterministic() const { return cost != Cost::Runtime; }
  [[nodiscard]] bool platform_dependent() const {
    return cost == Cost::Runtime || cost == Cost::ObjectTextSize;
  }
  [[nodiscard]] std::pair<double, double> range() const;
  // The total at which an episode has matched the baseline.
  [[nodiscard]] std::optional<double> success_threshold() const;
  // What a drop in cost is divided by, in an episode that started at `first_cost`. Throws CostError.
  [[nodiscard]] double scale(const Benchmark& benchmark, double first_cost) const;
};

std::span<const RewardSpace> reward_spaces();

}  // namespace nestsmith
