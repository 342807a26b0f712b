#pragma once
// Grades and bonuses, which are set by the best order that search finds for each kernel.

#include <nestsmith/env/benchmark.h>
#include <nestsmith/env/tasks/task_kernels.h>

namespace nestsmith {

inline constexpr int max_task_steps = 10;

// What an episode on one kernel is measured against, in one cost.
struct TaskYardstick {
  Benchmark benchmark;  // its cache of costs is the one that these came from
  double baseline_cost = 0;
  double best_cost = 0;
  std::vector<int> best_order;
  std::vector<int> shortest_order;  // the shortest that reaches the top tier: "the fewest needed"

  // The logarithm of the speed-up to `cost`, over that of the best speed-up.
  [[nodiscard]] double share(double cost) const;
  // The tier that `cost` reaches, less a deduction for each pass beyond the fewest needed.
  [[nodiscard]] double grade(double cost, size_t passes) const;
  [[nodiscard]] double bonus(double cost) const;
};

// Searches on first use, and keeps the result for the whole process. Any thread may call it.
const TaskYardstick& yardstick(const TaskKernel& kernel, Cost cost = Cost::Runtime);

// Throws Error unless it is Runtime or Modelled.
void check_task_cost(Cost cost);

}  // namespace nestsmith
