// How quickly run time is measured, how well it repeats, and how well the model ranks it.

#include <benchmark/benchmark.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/fuzz/process.h>

#include <numeric>
#include <thread>

#include "cost_states.h"

namespace nestsmith {
namespace {

enum class Scale : uint8_t { Small, Large };

struct Family {
  Costs costs;
  std::vector<Kernel> states;
};

std::vector<Family> families(Scale scale, Moves moves, size_t states, bool held_out_only = false) {
  std::vector<Family> all;
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    if (held_out_only && tuned_the_model(builtin)) continue;
    const auto kernel = scale == Scale::Small ? builtin.kernel() : past_second_level_cache(builtin);
    if (kernel) all.push_back({Costs(*kernel), random_states(*kernel, moves, states)});
  }
  return all;
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(share * static_cast<double>(values.size() - 1))];
}

// An item is one state of a small kernel that is not in the cache.
void cost_uncached(benchmark::State& state, Cost cost, Moves moves) {
  const std::vector<Family> all = families(Scale::Small, moves, 8);
  for (const Family& family : all) family.costs.check(family.states.front());
  size_t next = 0;
  for ([[maybe_unused]] auto _ : state) {
    const Family& family = all[next / 8 % all.size()];
    benchmark::DoNotOptimize(family.costs.of(cost, family.states[next++ % family.states.size()], false));
  }
}
void over_every_kernel(benchmark::internal::Benchmark* suite) {
  suite->Iterations(16 * std::ssize(builtin_kernels()))->Unit(benchmark::kMicrosecond);
}
BENCHMARK_CAPTURE(cost_uncached, runtime_passes, Cost::Runtime, Moves::Passes)->Apply(over_every_kernel);
BENCHMARK_CAPTURE(cost_uncached, runtime_loop_steps, Cost::Runtime, Moves::LoopSteps)
    ->Apply(over_every_kernel);
BENCHMARK_CAPTURE(cost_uncached, modelled, Cost::Modelled, Moves::LoopSteps)->Apply(over_every_kernel);
BENCHMARK_CAPTURE(cost_uncached, text_size, Cost::ObjectTextSize, Moves::LoopSteps)->Apply(over_every_kernel);
BENCHMARK_CAPTURE(cost_uncached, instructions, Cost::IrInstructionCount, Moves::LoopSteps)
    ->Apply(over_every_kernel);

// A thread on each core measures every state in turn, several times over, so that the measurements of one
// state are far apart. A deviation is from the median of all those of its state, and a range is from their
// least to their greatest.
void cost_repeatability(benchmark::State& state, Scale scale, Moves moves) {
  const std::vector<Family> all = families(scale, moves, scale == Scale::Small ? 6 : 2);
  std::vector<std::pair<const Costs*, Kernel>> subjects;
  for (const Family& family : all) {
    for (const Kernel& kernel : family.states) subjects.emplace_back(&family.costs, kernel);
  }
  const auto cores = static_cast<size_t>(fuzz::available_processors());
  const size_t rounds = 5;
  std::vector<std::vector<double>> seconds(subjects.size(), std::vector<double>(cores * rounds));
  const auto measure_all = [&](size_t core) {
    for (size_t turn = 0; turn < rounds * subjects.size(); ++turn) {
      const size_t index = (turn + core * subjects.size() / cores) % subjects.size();
      const auto& [costs, kernel] = subjects[index];
      seconds[index][core * rounds + turn / subjects.size()] = costs->of(Cost::Runtime, kernel, false);
    }
  };
  for ([[maybe_unused]] auto _ : state) {
    std::vector<std::jthread> threads;
    for (size_t core = 0; core < cores; ++core) threads.emplace_back(measure_all, core);
  }
  std::vector<double> deviations;
  std::vector<double> ranges;
  for (const std::vector<double>& repeats : seconds) {
    const double median = quantile(repeats, 0.5);
    for (const double value : repeats) deviations.push_back(100 * std::abs(value / median - 1));
    ranges.push_back(100 * (std::ranges::max(repeats) / std::ranges::min(repeats) - 1));
  }
  const auto percent_within_3 = [](const std::vector<double>& values) {
    const auto within = std::ranges::count_if(values, [](double value) { return value <= 3; });
    return 100 * static_cast<double>(within) / static_cast<double>(values.size());
  };
  state.counters["deviation_median_%"] = quantile(deviations, 0.5);
  state.counters["deviation_p95_%"] = quantile(deviations, 0.95);
  state.counters["deviations_within_3%"] = percent_within_3(deviations);
  state.counters["range_median_%"] = quantile(ranges, 0.5);
  state.counters["ranges_within_3%"] = percent_within_3(ranges);
}

// Over the kernels that the model was not tuned on, each with up to 24 states. `ceiling` is the mean
// correlation of the measurements with a second set of them.
void cost_spearman(benchmark::State& state, Scale scale, Moves moves) {
  std::vector<double> correlations;
  std::vector<double> ceilings;
  for ([[maybe_unused]] auto _ : state) {
    for (const auto& [costs, states] : families(scale, moves, 24, true)) {
      if (states.size() < 8) continue;
      const auto of_each = [&](Cost cost) {
        std::vector<double> values;
        for (const Kernel& kernel : states) values.push_back(costs.of(cost, kernel, false));
        return values;
      };
      const std::vector<double> measured = of_each(Cost::Runtime);
      correlations.push_back(spearman(of_each(Cost::Modelled), measured));
      ceilings.push_back(spearman(of_each(Cost::Runtime), measured));
    }
  }
  const auto kernels = static_cast<double>(correlations.size());
  state.counters["kernels"] = kernels;
  state.counters["mean"] = std::reduce(correlations.begin(), correlations.end()) / kernels;
  state.counters["median"] = quantile(correlations, 0.5);
  state.counters["ceiling"] = std::reduce(ceilings.begin(), ceilings.end()) / kernels;
}

void run_once(benchmark::internal::Benchmark* suite) { suite->Iterations(1)->Unit(benchmark::kSecond); }
#define NESTSMITH_IN_EVERY_GROUP(suite)                                                        \
  BENCHMARK_CAPTURE(suite, small_passes, Scale::Small, Moves::Passes)->Apply(run_once);        \
  BENCHMARK_CAPTURE(suite, small_loop_steps, Scale::Small, Moves::LoopSteps)->Apply(run_once); \
  BENCHMARK_CAPTURE(suite, small_schedule, Scale::Small, Moves::Schedule)->Apply(run_once);    \
  BENCHMARK_CAPTURE(suite, large_schedule, Scale::Large, Moves::Schedule)->Apply(run_once);    \
  BENCHMARK_CAPTURE(suite, large_passes, Scale::Large, Moves::Passes)->Apply(run_once);        \
  BENCHMARK_CAPTURE(suite, large_loop_steps, Scale::Large, Moves::LoopSteps)->Apply(run_once)
NESTSMITH_IN_EVERY_GROUP(cost_repeatability);
NESTSMITH_IN_EVERY_GROUP(cost_spearman);

}  // namespace
}  // namespace nestsmith
