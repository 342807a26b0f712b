// Built-in kernels at their real sizes: each one plain, and after schedules/NAME.steps where there is one.

#include <benchmark/benchmark.h>
#include <nestsmith/env/measure.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

#include <filesystem>

#include "contest.h"

namespace nestsmith {
namespace {

// Does `code` leave in each argument what `reference` does?
bool same_outputs(const Kernel& kernel, const NativeKernel& code, const NativeKernel& reference) {
  Arguments actual = seeded_arguments(kernel, 0);
  Arguments expected = actual;
  if (code.run(pointers_to(actual)) || reference.run(pointers_to(expected))) return false;
  return same_cells(actual, expected);
}

void time_schedule(benchmark::State& state, const BuiltinKernel& builtin, const std::string& script) {
  const Kernel plain = builtin.kernel().with_sizes(builtin.real_sizes());
  const Kernel kernel = transform(plain, script);
  if (!same_outputs(plain, NativeKernel(kernel), NativeKernel(plain))) {
    state.SkipWithError("the outputs differ from the plain kernel's");
    return;
  }
  Arguments arguments = seeded_arguments(plain, 0);
  for ([[maybe_unused]] auto _ : state) {
    const Measurement measured = measure(kernel, arguments);
    state.SetIterationTime(measured.run.seconds);
    state.counters["compile_us"] = measured.compile.seconds * 1e6;
  }
}

void register_schedule(const BuiltinKernel& builtin, const std::string& variant, const std::string& script) {
  const std::string name = "kernel/" + std::string(builtin.name) + "/" + variant;
  // measure() does the repeating, since it restores the inputs between runs.
  benchmark::RegisterBenchmark(name.c_str(), time_schedule, builtin, script)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMicrosecond);
}

[[maybe_unused]] const bool schedules_registered = [] {
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    register_schedule(builtin, "plain", "");
    const auto path = std::filesystem::path(NESTSMITH_SCHEDULES) / (std::string(builtin.name) + ".steps");
    if (exists(path)) register_schedule(builtin, "scheduled", Source::read(path).text);
  }
  return true;
}();

}  // namespace
}  // namespace nestsmith
