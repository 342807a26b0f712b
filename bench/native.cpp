// The native back end: how fast it compiles, and how fast its code runs.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/run/tensor.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/kernels/builtin.h>

#include "compiled_axpy.h"
#include "contest.h"

namespace nestsmith {
namespace {

void on_isas(benchmark::internal::Benchmark* benchmark, std::span<const Isa> isas) {
  benchmark->ArgName("avx512")->Unit(benchmark::kMicrosecond);
  for (const Isa isa : isas) benchmark->Arg(static_cast<int64_t>(isa));
}
void on_each_isa(benchmark::internal::Benchmark* benchmark) { on_isas(benchmark, supported_isas()); }
// Compiling needs no support from the processor.
void for_each_isa(benchmark::internal::Benchmark* benchmark) { on_isas(benchmark, all_isas); }

NativeOptions options_of(const benchmark::State& state) { return {.isa = static_cast<Isa>(state.range(0))}; }

// Tiles of 4 by 32 cells, or 4 by 16 on AVX2, with leftovers if the size has any.
Kernel tiled_matmul(int64_t size, const NativeOptions& options) {
  const Kernel kernel = parse_kernel(fmt::format(R"(kernel matmul(N = {}) {{
    in A: f32[N, N]; in B: f32[N, N]; inout C: f32[N, N]
    for i in 0..N {{ for j in 0..N {{ for k in 0..N {{ C[i, j] = fma(A[i, k], B[k, j], C[i, j]) }} }} }} }})",
                                                 size));
  return transform(kernel, fmt::format("specialize; tile i j by 4 {} into io jo ii ji; reorder k ii ji\n"
                                       "vectorize ji by 16; unroll ii",
                                       options.isa == Isa::Avx512 ? 32 : 16));
}

void native_compile_tiled_matmul(benchmark::State& state) {
  const Kernel kernel = tiled_matmul(250, options_of(state));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(NativeKernel(kernel, options_of(state)));
}
BENCHMARK(native_compile_tiled_matmul)->Apply(for_each_isa);

// The mean over the built-in kernels, each after several random sequences of steps.
void native_compile_after_random_steps(benchmark::State& state) {
  std::vector<Kernel> kernels;
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    for (uint64_t seed = 0; seed < 4; ++seed) kernels.push_back(randomize(builtin.kernel(), seed).kernel());
  }
  while (state.KeepRunningBatch(std::ssize(kernels))) {
    for (const Kernel& kernel : kernels) benchmark::DoNotOptimize(NativeKernel(kernel, options_of(state)));
  }
}
BENCHMARK(native_compile_after_random_steps)->Apply(for_each_isa);

void native_run_tiled_matmul(benchmark::State& state) {
  constexpr int64_t size = 96;
  const Kernel kernel = tiled_matmul(size, options_of(state));
  const NativeKernel native(kernel, options_of(state));
  Arguments arguments = seeded_arguments(kernel, 1);
  const std::vector<void*> pointers = pointers_to(arguments);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(native.run(pointers));
  state.counters["flops"] = {2.0 * size * size * size, benchmark::Counter::kIsIterationInvariantRate};
}
BENCHMARK(native_run_tiled_matmul)->Apply(on_each_isa);

// A ratio below 1 means that native code is faster.
void native_axpy_beside_the_compiler(benchmark::State& state) {
  const Kernel kernel = transform(
      parse_kernel(fmt::format("kernel axpy(N = {}) {{ in a: f32; in x: f32[N]; inout y: f32[N]\n"
                               "  for i in 0..N {{ y[i] += a * x[i] }} }}",
                               axpy_cells)),
      "specialize; split i by 128 into io ii; split ii by 16 into copy lane; vectorize lane; unroll copy");
  const NativeKernel native(kernel, options_of(state));
  Arguments arguments = seeded_arguments(kernel, 1);
  const std::vector<void*> pointers = pointers_to(arguments);
  const float a = arguments[0].view<float>()[0];
  const float* const x = arguments[1].view<float>().data();
  float* const y = arguments[2].view<float>().data();
  const std::vector<double> best = best_seconds(
      state, {{[&] { benchmark::DoNotOptimize(native.run(pointers)); }}, {[&] { compiled_axpy(a, x, y); }}},
      200);
  state.counters = {
      {"native_ns", best[0] * 1e9}, {"compiler_ns", best[1] * 1e9}, {"ratio", best[0] / best[1]}};
}
BENCHMARK(native_axpy_beside_the_compiler)->Apply(on_each_isa);

// The cost of starting and joining a loop that has next to nothing to do.
void native_launch_threads(benchmark::State& state) {
  constexpr int launches = 100;
  const Kernel kernel = parse_kernel(fmt::format(
      "kernel k() {{ out A: i64[8, 8]; for t in 0..{} {{ for i in 0..8 parallel {{ A[i, 0] = t }} }} }}",
      launches));
  const NativeKernel native(kernel, {.threads = 2});
  Arguments arguments = seeded_arguments(kernel, 1);
  const std::vector<void*> pointers = pointers_to(arguments);
  const std::vector<double> best =
      best_seconds(state, {{[&] { benchmark::DoNotOptimize(native.run(pointers)); }}});
  state.counters["launch_ns"] = best[0] * 1e9 / launches;
}
BENCHMARK(native_launch_threads)->UseRealTime()->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace nestsmith
