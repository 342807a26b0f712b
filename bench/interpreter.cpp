// The reference interpreter, set-up included, on kernels of the size that the fuzzer uses.

#include <benchmark/benchmark.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/run/tensor.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith {
namespace {

constexpr std::string_view small_matmul = R"(kernel matmul(N = 16) {
  in A: f32[N, N]; in B: f32[N, N]; inout C: f32[N, N]
  for i in 0..N { for k in 0..N { for j in 0..N { C[i, j] += A[i, k] * B[k, j] } } }
})";

void interpret_matmul(benchmark::State& state, std::string_view script) {
  const Kernel kernel = transform(parse_kernel(small_matmul), script);
  Arguments arguments = seeded_arguments(kernel, 1);
  const auto pointers = pointers_to(arguments);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(interpret(kernel, pointers));
  state.SetItemsProcessed(state.iterations() * 16 * 16 * 16);
}
BENCHMARK_CAPTURE(interpret_matmul, plain, "")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(interpret_matmul, unrolled, "split i by 4; unroll j by 4")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(interpret_matmul, vectorized, "vectorize j by 8; split i by 4; unroll k by 4")
    ->Unit(benchmark::kMicrosecond);

// Items are kernels.
void builtin_kernels_rate(benchmark::State& state, bool interprets) {
  std::vector<std::pair<Kernel, Arguments>> cases;
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    cases.emplace_back(builtin.kernel(), seeded_arguments(builtin.kernel(), 1));
  }
  for ([[maybe_unused]] auto _ : state) {
    for (const auto& [kernel, seeded] : cases) {
      Arguments arguments = interprets ? seeded : seeded_arguments(kernel, 1);
      if (interprets) benchmark::DoNotOptimize(interpret(kernel, pointers_to(arguments)));
    }
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(cases));
}
BENCHMARK_CAPTURE(builtin_kernels_rate, seed, false)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(builtin_kernels_rate, interpret, true)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace nestsmith
