// The graded tasks: what search finds for each kernel, and the mean grades of simple policies.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <nestsmith/env/tasks/task.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/transforms/passes/passes.h>

#include <algorithm>
#include <chrono>

namespace nestsmith {
namespace {

void task_yardsticks(benchmark::State& state, Cost cost) {
  for ([[maybe_unused]] auto _ : state) {
    fmt::print(
        "| Kernel | Baseline | Best speed-up | O3's | Best order | Shortest for the top tier | Search (s) "
        "|\n|---|---|---|---|---|---|---|\n");
    for (const TaskKernel& kernel : task_kernels()) {
      const auto began = std::chrono::steady_clock::now();
      const TaskYardstick& found = yardstick(kernel, cost);
      const std::chrono::duration<double> search = std::chrono::steady_clock::now() - began;
      fmt::print("| `{}` | {:.3g} | {:.1f} | {:.1f} | {} | {} | {:.2f} |\n", kernel.file.name,
                 found.baseline_cost, found.baseline_cost / found.best_cost,
                 found.baseline_cost / found.benchmark.baseline(cost, Baseline::O3),
                 fmt::join(found.best_order, " "), fmt::join(found.shortest_order, " "), search.count());
    }
  }
}
BENCHMARK_CAPTURE(task_yardsticks, measured, Cost::Runtime)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(task_yardsticks, modelled, Cost::Modelled)->Iterations(1)->Unit(benchmark::kSecond);

using TaskPolicy = int (*)(TaskEpisode&, const TaskObservation&, Random&);

int any_action(TaskEpisode&, const TaskObservation&, Random& random) {
  return static_cast<int>(random.below(task_stop_action + 1));
}

// The strongest way to play at random: it never repeats a pass, and never stops early.
int any_available_pass(TaskEpisode&, const TaskObservation& seen, Random& random) {
  return random.pick(seen.passes_available);
}

int greatest_modelled_gain(TaskEpisode& episode, const TaskObservation&, Random&) {
  constexpr double least_gain = 0.05;
  const std::vector<double>& gains = episode.synergy_state();
  const auto best = std::ranges::max_element(gains);
  return *best >= least_gain ? static_cast<int>(best - gains.begin()) : task_stop_action;
}

// Every kernel of the task is played equally often.
void mean_grade(benchmark::State& state, int rounds, const std::function<double(const TaskKernel&)>& play) {
  double total = 0;
  int episodes = 0;
  for ([[maybe_unused]] auto _ : state) {
    for (const TaskKernel& kernel : task_kernels()) {
      for (int round = 0; round < rounds && kernel.in_task(static_cast<int>(state.range(0)));
           ++round, ++episodes)
        total += play(kernel);
    }
  }
  state.counters["episodes"] = episodes;
  state.counters["mean_grade"] = total / episodes;
}

void task_grade(benchmark::State& state, TaskPolicy policy, int rounds) {
  Random random(1);
  mean_grade(state, rounds, [&](const TaskKernel& kernel) {
    TaskEpisode episode;
    TaskObservation seen = episode.reset({.kernel = std::string(kernel.file.name)});
    while (!seen.done) seen = episode.step(policy(episode, seen, random));
    return episode.grade();
  });
}

// O3 is longer than an episode, so it is graded as one that had room for it.
void task_grade_o3(benchmark::State& state) {
  mean_grade(state, 1, [](const TaskKernel& kernel) {
    const TaskYardstick& found = yardstick(kernel);
    return found.grade(found.benchmark.baseline(Cost::Runtime, Baseline::O3), o3_pipeline().size());
  });
}

void on_each_task(benchmark::internal::Benchmark* suite) {
  suite->ArgName("task")->DenseRange(easy_task, hard_task)->Iterations(1)->Unit(benchmark::kSecond);
}
BENCHMARK_CAPTURE(task_grade, random, any_action, 30)->Apply(on_each_task);
BENCHMARK_CAPTURE(task_grade, random_without_repeats, any_available_pass, 30)->Apply(on_each_task);
BENCHMARK_CAPTURE(task_grade, greedy, greatest_modelled_gain, 1)->Apply(on_each_task);
BENCHMARK(task_grade_o3)->Apply(on_each_task);

}  // namespace
}  // namespace nestsmith
