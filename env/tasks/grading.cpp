#include <nestsmith/env/datasets.h>
#include <nestsmith/env/tasks/grading.h>
#include <nestsmith/env/tasks/order_search.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace nestsmith {
namespace {

struct Tier {
  double share;
  double grade;
  double bonus;
};

constexpr auto tiers = std::to_array<Tier>({{0.9, 1.0, 0.5}, {0.75, 0.7, 0.2}, {0.5, 0.4, 0.1}});
constexpr double deduction_per_extra_pass = 0.05;

Tier tier_at(double share) {
  const auto found = std::ranges::find_if(tiers, [&](const Tier& tier) { return share >= tier.share; });
  return found != tiers.end() ? *found : Tier{};
}

// The model is cheap, so it searches widely. Measurement then corrects it, starting from what it found.
TaskYardstick searched_yardstick(const TaskKernel& kernel, Cost cost) {
  constexpr size_t modelled_width = 4;
  const Benchmark benchmark = find_builtin_benchmark(kernel.file.name);
  const Kernel start = benchmark.baseline_kernel(Baseline::O0);
  std::vector<FoundOrder> orders = search_orders(start, {modelled_cost, max_task_steps, modelled_width});
  if (cost == Cost::Runtime) {
    const auto measured = [&](const Kernel& state) { return benchmark.costs().of(cost, state); };
    orders = search_orders(start, {measured, max_task_steps, 1, orders});
  }
  const FoundOrder& best = *std::ranges::min_element(orders, {}, &FoundOrder::cost);
  TaskYardstick made{benchmark, orders.front().cost, best.cost, best.passes, {}};
  made.shortest_order = std::ranges::find_if(orders, [&](const FoundOrder& order) {
                          return made.share(order.cost) >= tiers[0].share;
                        })->passes;
  return made;
}

}  // namespace

double TaskYardstick::share(double cost) const {
  if (cost <= best_cost && best_cost >= baseline_cost) return 1;
  return std::log(baseline_cost / cost) / std::log(baseline_cost / best_cost);
}

double TaskYardstick::grade(double cost, size_t passes) const {
  const auto extra = static_cast<double>(passes - std::min(passes, shortest_order.size()));
  const double grade = std::max(tier_at(share(cost)).grade - deduction_per_extra_pass * extra, 0.0);
  return std::round(100 * grade) / 100;
}

double TaskYardstick::bonus(double cost) const { return tier_at(share(cost)).bonus; }

const TaskYardstick& yardstick(const TaskKernel& kernel, Cost cost) {
  struct Known {
    std::mutex mutex;
    std::optional<TaskYardstick> yardstick;
  };
  // Never destroyed: other threads may still be in an episode when the program ends.
  static auto* const all = new std::vector<std::array<Known, 2>>(task_kernels().size());

  check_task_cost(cost);
  Known& known =
      (*all)[&task_kernel(kernel.file.name) - task_kernels().data()][cost == Cost::Runtime ? 0 : 1];
  const std::scoped_lock lock(known.mutex);
  if (!known.yardstick) known.yardstick = searched_yardstick(kernel, cost);
  return *known.yardstick;
}

void check_task_cost(Cost cost) {
  if (cost != Cost::Runtime && cost != Cost::Modelled)
    throw Error("a task's cost must be the run time or the modelled cost");
}

}  // namespace nestsmith
