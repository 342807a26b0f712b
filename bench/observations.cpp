// What an environment pays at each step for an observation, and at each reset to find its benchmark.

#include <benchmark/benchmark.h>
#include <nestsmith/env/datasets.h>
#include <nestsmith/env/observe/spaces.h>

#include <algorithm>

namespace nestsmith {
namespace {

// The mean over the small kernels.
void observation(benchmark::State& state, const char* id) {
  std::vector<Benchmark> subjects;
  for (const std::string& uri : dataset_named("small-v0").benchmark_uris())
    subjects.push_back(find_benchmark(uri));
  const ObservationSpace& space = *std::ranges::find(observation_spaces(), id, &ObservationSpace::id);
  ScratchFolder scratch;
  size_t next = 0;
  for ([[maybe_unused]] auto _ : state) {
    const Benchmark& subject = subjects[next++ % subjects.size()];
    benchmark::DoNotOptimize(space.observe({subject.kernel(), subject, 1, true, scratch}));
  }
}
BENCHMARK_CAPTURE(observation, Autophase, "Autophase");
BENCHMARK_CAPTURE(observation, LoopFeatures, "LoopFeatures");
BENCHMARK_CAPTURE(observation, InstCount, "InstCount");
BENCHMARK_CAPTURE(observation, Inst2vec, "Inst2vec");
BENCHMARK_CAPTURE(observation, Programl, "Programl");

void benchmark_lookup(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(find_benchmark("benchmark://train-v0/matmul"));
}
BENCHMARK(benchmark_lookup);

}  // namespace
}  // namespace nestsmith
