// How well the Schedule space's mask agrees with the steps' own checks, on the states of random episodes.

#include <benchmark/benchmark.h>
#include <nestsmith/env/actions/action_space.h>
#include <nestsmith/env/actions/moves.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/kernels/builtin.h>

namespace nestsmith {
namespace {

struct MaskTally {
  double offered = 0;
  double refused = 0;   // of those
  double left_out = 0;  // though they suit the loop and are legal

  // Tries every loop move, and gives the actions that the mask allows.
  std::vector<int> add(Position& position) {
    const int loop_actions = schedule_space().stop() - static_cast<int>(kernel_moves().size());
    std::vector<int> allowed;
    for (int action = 0; action < schedule_space().stop(); ++action) {
      const bool is_offered = position.mask()[action] != 0;
      if (is_offered) allowed.push_back(action);
      if (action >= loop_actions) continue;
      const Result<Applied> applied = is_offered ? position.fork()->take(action) : position.take(action);
      offered += is_offered ? 1 : 0;
      refused += is_offered && !applied ? 1 : 0;
      left_out += !applied && applied.error().reason == legal_but_not_offered ? 1 : 0;
    }
    return allowed;
  }
};

void schedule_mask(benchmark::State& state, bool generated) {
  MaskTally tally;
  uint64_t episode = 0;
  for ([[maybe_unused]] auto _ : state) {
    Random random(episode);
    const Kernel kernel =
        generated ? generate_kernel(episode) : builtin_kernels()[episode % builtin_kernels().size()].kernel();
    ++episode;
    const std::unique_ptr<Position> position = schedule_space().start(kernel);
    for (int steps = 0; steps < 12; ++steps) {
      const std::vector<int> allowed = tally.add(*position);
      if (allowed.empty()) break;
      std::ignore = position->take(random.pick(allowed));
    }
  }
  state.counters["offered"] = tally.offered;
  state.counters["offered_but_refused"] = tally.refused;
  state.counters["share_of_legal_offered"] = tally.offered / (tally.offered + tally.left_out);
}
BENCHMARK_CAPTURE(schedule_mask, builtin, false)->Iterations(300)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(schedule_mask, generated, true)->Iterations(300)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nestsmith
