// Each built-in kernel at its real sizes: native code, plain and after `vectorize_inner`, beside the plain
// kernel's C under -O3 -march=native. A ratio below 1 means that native code is faster.

#include <nestsmith/backends/c/compiled.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

#include <cstring>

#include "contest.h"

namespace nestsmith {
namespace {

void time_beside_compiler(benchmark::State& state, const BuiltinKernel& builtin) {
  // The C compiler gets to know the sizes, as native code does.
  const Kernel kernel = transform(builtin.kernel().with_sizes(builtin.real_sizes()), "specialize");
  const CKernel compiled(kernel, {.flags = {"-O3", "-march=native"}});
  const NativeKernel plain(kernel);
  const NativeKernel vectorized(transform(kernel, "vectorize_inner"));

  const Arguments inputs = seeded_arguments(kernel, 1);
  Arguments arguments = inputs;
  const std::vector<void*> pointers = pointers_to(arguments);
  const auto restore = [&] {
    for (size_t i = 0; i < inputs.size(); ++i) std::memcpy(pointers[i], inputs[i].data(), inputs[i].bytes());
  };
  bool faulted = false;
  const auto entrant = [&](const auto& code) {
    return Entrant{[&] { faulted |= code.run(pointers).has_value(); }, restore};
  };
  const std::vector<double> best =
      best_seconds(state, {entrant(compiled), entrant(plain), entrant(vectorized)});

  Arguments expected = inputs;
  if (faulted || compiled.run(pointers_to(expected)) || !same_cells(arguments, expected)) {
    return state.SkipWithError("the outputs differ");
  }
  state.counters = {
      {"compiler_us", best[0] * 1e6}, {"plain", best[1] / best[0]}, {"vectorized", best[2] / best[0]}};
}

[[maybe_unused]] const bool beside_compiler_registered = [] {
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    const std::string name = "beside_compiler/" + std::string(builtin.name);
    benchmark::RegisterBenchmark(name.c_str(), time_beside_compiler, builtin)
        ->Iterations(7)
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace nestsmith
