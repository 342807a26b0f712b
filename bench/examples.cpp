// The scripts in examples/, at the real sizes of their kernels.

#include <dlfcn.h>
#include <fmt/core.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

#include <cmath>
#include <cstdlib>

#include "contest.h"

namespace nestsmith {
namespace {

Kernel at_real_sizes(std::string_view name) {
  const BuiltinKernel& builtin = builtin_kernel(name);
  return builtin.kernel().with_sizes(builtin.real_sizes());
}

Kernel after_example(const Kernel& kernel, std::string_view example) {
  return transform(kernel, Source::read(fmt::format("{}/{}.steps", NESTSMITH_EXAMPLES, example)).text);
}

// It reads its settings as it is loaded, so it is loaded late.
class OpenBlas {
 public:
  OpenBlas() {
    // These can make it choose slower code than the processor allows.
    unsetenv("OPENBLAS_CORETYPE");
    unsetenv("OPENBLAS_L2_SIZE");
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    library_ = dlopen("libopenblas.so.0", RTLD_NOW);
  }

  [[nodiscard]] bool found() const { return library_ != nullptr; }
  [[nodiscard]] std::string description() const { return function<const char*()>("openblas_get_config")(); }

  // c = a * b, on square matrices.
  [[nodiscard]] std::function<void()> product(int n, const float* a, const float* b, float* c) const {
    constexpr int row_major = 101;
    constexpr int as_is = 111;
    using Gemm =
        void(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);
    return [=, gemm = function<Gemm>("cblas_sgemm")] {
      gemm(row_major, as_is, as_is, n, n, n, 1, a, n, b, n, 0, c, n);
    };
  }

 private:
  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  void* library_;
};

void example_matmul_beside_openblas(benchmark::State& state) {
  static const OpenBlas blas;
  if (!blas.found()) return state.SkipWithError("libopenblas.so.0 is not installed");
  const Kernel kernel =
      after_example(at_real_sizes("matmul").relaxed(), fmt::format("matmul_{}", name_of(default_isa())));
  const auto n = static_cast<int>(kernel->sizes[0].value);
  Arguments arguments = seeded_arguments(kernel, 1);
  const std::vector<void*> pointers = pointers_to(arguments);
  Tensor theirs = arguments[2];
  const auto on_threads = [&](int threads) {
    return Entrant{[&, code = NativeKernel(kernel, {.threads = threads})] {
      benchmark::DoNotOptimize(code.run(pointers));
    }};
  };
  const Entrant peer{blas.product(n, arguments[0].view<float>().data(), arguments[1].view<float>().data(),
                                  theirs.view<float>().data())};
  const std::vector<double> best = best_seconds(state, {peer, on_threads(1), on_threads(2)}, 4);

  // The two add in different orders. Each term is at most 1.
  const auto close = [&](float a, float b) { return std::abs(a - b) <= static_cast<float>(n) * 0x1p-20F; };
  if (!std::ranges::equal(arguments[2].view<float>(), theirs.view<float>(), close))
    return state.SkipWithError("the products differ");
  const double gigaflop = 2e-9 * n * n * n;
  state.counters = {{"openblas_gflops", gigaflop / best[0]},
                    {"gflops", gigaflop / best[1]},
                    {"of_openblas", best[0] / best[1]},
                    {"two_thread_speedup", best[1] / best[2]}};
  state.SetLabel(blas.description());
}
BENCHMARK(example_matmul_beside_openblas)->Iterations(50)->Unit(benchmark::kMillisecond);

void example_beside_plain_vectors(benchmark::State& state, std::string_view name) {
  const Kernel kernel = at_real_sizes(name);
  Arguments ours = seeded_arguments(kernel, 1);
  Arguments theirs = ours;
  const auto entrant = [](const Kernel& version, Arguments& arguments) {
    return Entrant{[code = NativeKernel(version), pointers = pointers_to(arguments)] {
      benchmark::DoNotOptimize(code.run(pointers));
    }};
  };
  const std::vector<double> best = best_seconds(
      state,
      {entrant(after_example(kernel, name), ours), entrant(transform(kernel, "vectorize_inner"), theirs)});
  if (!same_cells(ours, theirs)) return state.SkipWithError("the outputs differ");
  state.counters = {{"example_us", best[0] * 1e6}, {"speedup", best[1] / best[0]}};
}
BENCHMARK_CAPTURE(example_beside_plain_vectors, blur, "blur")->Iterations(30)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(example_beside_plain_vectors, jacobi2d, "jacobi2d")
    ->Iterations(30)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nestsmith
