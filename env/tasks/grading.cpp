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

// A value that is made once, by the first thread that needs it. If that throws, the next one tries again.
template <class Value>
class MadeOnce {
 public:
  const Value& get(const auto& make) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = make();
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<Value> value_;
};

TaskYardstick yardstick_from(const Benchmark& benchmark, std::span<const FoundOrder> shortlist, Cost cost) {
  std::vector<double> costs;
  for (const FoundOrder& order : shortlist) costs.push_back(benchmark.costs().of(cost, order.kernel));
  const auto best = std::ranges::min_element(costs);
  TaskYardstick made{benchmark, costs.front(), *best, shortlist[best - costs.begin()].passes, {}};
  const auto shortest =
      std::ranges::find_if(costs, [&](double each) { return made.share(each) >= tiers[0].share; });
  made.shortest_order = shortlist[shortest - costs.begin()].passes;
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
    MadeOnce<std::vector<FoundOrder>> shortlist;
    MadeOnce<TaskYardstick> measured;
    MadeOnce<TaskYardstick> modelled;
  };
  // Never destroyed: other threads may still be in an episode when the program ends.
  static auto* const all = new std::vector<Known>(task_kernels().size());

  check_task_cost(cost);
  Known& known = all->at(&task_kernel(kernel.file.name) - task_kernels().data());
  return (cost == Cost::Runtime ? known.measured : known.modelled).get([&] {
    const Benchmark benchmark = find_builtin_benchmark(kernel.file.name);
    const auto search = [&] {
      return search_orders(benchmark.baseline_kernel(Baseline::O0), max_task_steps);
    };
    return yardstick_from(benchmark, known.shortlist.get(search), cost);
  });
}

void check_task_cost(Cost cost) {
  if (cost != Cost::Runtime && cost != Cost::Modelled)
    throw Error("a task's cost must be the run time or the modelled cost");
}

}  // namespace nestsmith
