// The rate of validated sequences, and of each stage that a case goes through.

#include <benchmark/benchmark.h>
#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/mutate.h>
#include <nestsmith/fuzz/reference.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>

namespace nestsmith {
namespace {

// Whole cases: steps, the verifier, the interpreter, and native code with its allocation checked.
void validate(benchmark::State& state, fuzz::CasePlan plan) {
  fuzz::Cases cases(std::move(plan));
  uint64_t index = 0;
  double applied = 0;
  for ([[maybe_unused]] auto _ : state) {
    const fuzz::CaseRecord record = cases.screen(index++);
    applied += static_cast<double>(record.applied.size());
    if (record.outcome == fuzz::Outcome::Failed) {
      state.SkipWithError("a case failed");
      break;
    }
  }
  state.SetItemsProcessed(state.iterations());
  state.counters["applied_steps"] = benchmark::Counter(applied, benchmark::Counter::kAvgIterations);
}

// With its sizes symbolic, so that steps must hold for all of them, or fixed.
void fuzz_kernel(benchmark::State& state, const char* name) {
  const Kernel kernel = builtin_kernel(name).kernel();
  fuzz::CasePlan plan{.features = Features::all().without(Feature::Mutations)};
  plan.add_kernel(name, state.range(0) != 0 ? transform(kernel, "specialize") : kernel);
  validate(state, std::move(plan));
}

// A few cases cost a hundred times the mean, so every run takes the same ones, and many of them.
void both_forms(benchmark::internal::Benchmark* suite) {
  suite->ArgName("fixed_sizes")->DenseRange(0, 1)->Iterations(3000)->Unit(benchmark::kMicrosecond);
}
BENCHMARK_CAPTURE(fuzz_kernel, matmul16, "matmul16")->Apply(both_forms);
BENCHMARK_CAPTURE(fuzz_kernel, box_sum, "box_sum")->Apply(both_forms);
BENCHMARK_CAPTURE(fuzz_kernel, add_scale_relu, "add_scale_relu")->Apply(both_forms);
BENCHMARK_CAPTURE(fuzz_kernel, exp_normalize, "exp_normalize")->Apply(both_forms);

void fuzz_default_mix(benchmark::State& state) {
  fuzz::CasePlan plan;
  plan.add_builtin_and_generated_kernels();
  validate(state, std::move(plan));
}
BENCHMARK(fuzz_default_mix)->Unit(benchmark::kMicrosecond);

void generate(benchmark::State& state) {
  uint64_t seed = 0;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(generate_kernel(seed++));
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(generate)->Unit(benchmark::kMicrosecond);

// `usable` is the share of mutants that differ from their kernel and run without a fault.
void mutate(benchmark::State& state) {
  std::vector<Kernel> kernels;
  for (const BuiltinKernel& builtin : builtin_kernels()) kernels.push_back(builtin.kernel());
  uint64_t seed = 0;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(mutate_kernel(kernels[seed % kernels.size()], seed));
    ++seed;
  }
  constexpr uint64_t judged = 2000;
  double usable = 0;
  for (seed = 0; seed < judged; ++seed) {
    const Kernel& original = kernels[seed % kernels.size()];
    const Kernel mutant = mutate_kernel(original, seed);
    const bool runs =
        fuzz::Reference::make(mutant, fuzz::InputRecipe{seed}, fuzz::Engine::Interpreter).has_value();
    usable += runs && mutant != original ? 1 : 0;
  }
  state.counters["usable"] = usable / judged;
}
BENCHMARK(mutate)->Unit(benchmark::kMicrosecond)->Iterations(20000);

void parse_generated(benchmark::State& state) {
  std::vector<std::string> texts(256);
  for (size_t seed = 0; seed < texts.size(); ++seed) texts[seed] = to_string(generate_kernel(seed));
  size_t next = 0;
  int64_t bytes = 0;
  for ([[maybe_unused]] auto _ : state) {
    const std::string& text = texts[next++ % texts.size()];
    benchmark::DoNotOptimize(parse_kernel(text));
    bytes += std::ssize(text);
  }
  state.SetItemsProcessed(state.iterations());
  state.SetBytesProcessed(bytes);
}
BENCHMARK(parse_generated)->Unit(benchmark::kMicrosecond);

// An item is one applied step, with its share of the draws, the refusals and the verifier.
void random_steps(benchmark::State& state) {
  const Kernel kernel = builtin_kernel("matmul").kernel();
  uint64_t seed = 0;
  int64_t applied = 0;
  for ([[maybe_unused]] auto _ : state) applied += std::ssize(randomize(kernel, seed++).steps);
  state.SetItemsProcessed(applied);
}
BENCHMARK(random_steps)->Unit(benchmark::kMicrosecond);

// Steps whose cost is mostly the dependence analysis, both accepted and refused, on generated kernels.
void legality(benchmark::State& state, const char* step_name) {
  const StepKind& kind = *StepList::builtin().find(step_name);
  std::vector<std::pair<Kernel, Random>> cases;
  for (uint64_t seed = 0; cases.size() < 256; ++seed) {
    const Kernel kernel = generate_kernel(seed);
    Random random(seed);
    if (kind.draw(Outline(kernel), random)) cases.emplace_back(kernel, Random(seed));
  }
  size_t next = 0;
  double accepted = 0;
  for ([[maybe_unused]] auto _ : state) {
    auto [kernel, random] = cases[next++ % cases.size()];
    const Outline outline(kernel);
    if (kind.draw(outline, random)->apply(outline)) ++accepted;
  }
  state.SetItemsProcessed(state.iterations());
  state.counters["accepted"] = benchmark::Counter(accepted, benchmark::Counter::kAvgIterations);
}
BENCHMARK_CAPTURE(legality, reorder, "reorder")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(legality, fuse, "fuse")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(legality, distribute, "distribute")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(legality, vectorize, "vectorize")->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace nestsmith
