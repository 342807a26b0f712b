// How long it takes to load every built-in kernel, which a campaign does when it starts.

#include <benchmark/benchmark.h>
#include <nestsmith/kernels/builtin.h>

namespace nestsmith {
namespace {

void load_builtin_kernels(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) {
    for (const BuiltinKernel& builtin : builtin_kernels()) benchmark::DoNotOptimize(builtin.kernel());
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(builtin_kernels()));
}
BENCHMARK(load_builtin_kernels)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace nestsmith
