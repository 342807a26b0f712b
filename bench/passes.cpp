// What each pass is worth, and what the order of two is worth, in measured run time on the tasks' kernels.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <nestsmith/env/datasets.h>
#include <nestsmith/env/tasks/task_kernels.h>
#include <nestsmith/transforms/passes/passes.h>

#include <algorithm>

namespace nestsmith {
namespace {

using PassOrder = std::vector<int>;

// Two states of one kernel.
struct OrderDuel {
  Benchmark subject;
  std::array<Kernel, 2> states;
  std::string_view setting;
  std::array<double, 2> seconds = {1, 1};

  [[nodiscard]] double ratio() const { return seconds[0] / seconds[1]; }

  // Afresh and in turns. Each is judged by its best turn.
  void measure(int turns) {
    seconds.fill(std::numeric_limits<double>::infinity());
    for (int turn = 0; turn < 2 * turns; ++turn) {
      seconds[turn % 2] =
          std::min(seconds[turn % 2], subject.costs().of(Cost::Runtime, states[turn % 2], false));
    }
  }
};

// Adds a duel for each kernel on which the two orders give different code.
void add_duels(std::vector<OrderDuel>& duels, const PassOrder& slow, const PassOrder& fast,
               std::string_view setting = {}) {
  for (const TaskKernel& kernel : task_kernels()) {
    const Benchmark subject = find_builtin_benchmark(kernel.file.name);
    const Kernel start = subject.baseline_kernel(Baseline::O0);
    OrderDuel duel{subject, {apply_passes(start, slow), apply_passes(start, fast)}, setting};
    if (duel.states[0] == duel.states[1]) continue;
    for (size_t side = 0; side < 2; ++side)
      duel.seconds[side] = subject.costs().of(Cost::Runtime, duel.states[side]);
    duels.push_back(std::move(duel));
  }
}

// The figure comes from new measurements, so that luck in the choosing does not count.
OrderDuel widest(std::vector<OrderDuel> duels) {
  constexpr size_t finalists = 4;
  std::ranges::sort(duels, std::greater(), &OrderDuel::ratio);
  const std::span leaders(duels.data(), std::min(finalists, duels.size()));
  for (OrderDuel& duel : leaders) duel.measure(3);
  OrderDuel winner = *std::ranges::max_element(leaders, {}, &OrderDuel::ratio);
  winner.measure(10);
  return winner;
}

void pass_worth(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) {
    fmt::print(
        "| Pass | Kernel | Setting | Without (µs) | With (µs) | Speed-up |\n|---|---|---|---|---|---|\n");
    for (int pass = 0; pass < std::ssize(pass_names); ++pass) {
      const PassOrder all(o3_pipeline().begin(), o3_pipeline().end());
      PassOrder others = all;
      std::erase(others, pass);
      std::vector<OrderDuel> duels;
      add_duels(duels, {}, {pass}, "alone");
      add_duels(duels, others, all, "within O3");
      PassOrder scalar = {pass_id("loop_unrolling"), pass_id("register_allocation")};
      if (std::erase(scalar, pass) == 0)
        add_duels(duels, scalar, {scalar[0], scalar[1], pass}, "after unrolling and allocation");
      if (duels.empty()) return state.SkipWithError("a pass changes no kernel");
      const OrderDuel best = widest(std::move(duels));
      fmt::print("| `{}` | `{}` | {} | {:.2f} | {:.2f} | {:.2f} |\n", pass_names[pass],
                 best.states[0]->name.text(), best.setting, 1e6 * best.seconds[0], 1e6 * best.seconds[1],
                 best.ratio());
    }
  }
}
BENCHMARK(pass_worth)->Iterations(1)->Unit(benchmark::kSecond);

// Every pair that is a fifth faster one way round than the other, on some kernel.
void pass_order_effects(benchmark::State& state) {
  constexpr double least_ratio = 1.2;
  for ([[maybe_unused]] auto _ : state) {
    fmt::print("| A | B | Kernel | A then B (µs) | B then A (µs) | Ratio |\n|---|---|---|---|---|---|\n");
    for (int a = 0; a < std::ssize(pass_names); ++a) {
      for (int b = 0; b < std::ssize(pass_names); ++b) {
        std::vector<OrderDuel> duels;
        if (a != b) add_duels(duels, {b, a}, {a, b});
        std::erase_if(duels, [](const OrderDuel& duel) { return duel.ratio() < least_ratio; });
        if (duels.empty()) continue;
        const OrderDuel best = widest(std::move(duels));
        if (best.ratio() < least_ratio) continue;
        fmt::print("| `{}` | `{}` | `{}` | {:.2f} | {:.2f} | {:.2f} |\n", pass_names[a], pass_names[b],
                   best.states[0]->name.text(), 1e6 * best.seconds[1], 1e6 * best.seconds[0], best.ratio());
      }
    }
  }
}
BENCHMARK(pass_order_effects)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace nestsmith
