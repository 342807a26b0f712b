#pragma once
// Grades and bonuses, which are set by the best order that search finds for each kernel.

#include <nestsmith/env/benchmark.h>
#include <nestsmith/env/tasks/task_kernels.h>

namespace nestsmith {

inline constexpr int max_task_steps = 10;
inline constexpr int task_stop_action = 15;

// What an episode on one kernel is measured against, in one cost.
struct Yardstick {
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
const Yardstick& yardstick(const TaskKernel& kernel, Cost cost = Cost::Runtime);

// The grade of an episode on that task kernel with those actions. Throws Error if they are not an episode.
double grade(std::string_view task_kernel, std::span<const int> actions, Cost cost = Cost::Runtime);

}  // namespace nestsmith
