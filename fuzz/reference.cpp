#include <nestsmith/fuzz/reference.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/run/interpret.h>

#include <cfenv>
#include <cmath>

namespace nestsmith::fuzz {
namespace {

// Steps may rightly add work, as when a producer is computed again for each reader.
constexpr int64_t transformed_budget = 32 * interpreter_budget;

// The nearest multiple of a quarter that is not zero.
Scalar with_few_bits(Type type, Scalar value) {
  const auto x = convert(value, type, Type::F64).as<double>();
  const double coarse = std::copysign(std::max(1.0, std::round(std::abs(x) * 4)) / 4, x);
  return convert(Scalar::of(coarse), Type::F64, type);
}

Arguments fuzzing_arguments(const Kernel& kernel, uint64_t seed) {
  Arguments arguments = seeded_arguments(kernel, seed);
  Random random(seed);
  for (size_t i = 0; i < arguments.size(); ++i) {
    Tensor& tensor = arguments[i];
    const Type type = tensor.type();
    if (kernel->arguments[i].role == Role::Out) {
      const Scalar marker = convert(Scalar::of(random.between(77, 127)), Type::I64, type);
      for (int64_t cell = 0; cell < tensor.cells(); ++cell) tensor.set(cell, marker);
    } else if (kernel->relaxed && is_float(type)) {
      for (int64_t cell = 0; cell < tensor.cells(); ++cell)
        tensor.set(cell, with_few_bits(type, tensor.get(cell)));
    }
  }
  return arguments;
}

}  // namespace

Reference::Reference(const Kernel& kernel, uint64_t seed, Engine engine, int64_t budget)
    : kernel_(kernel),
      seed_(seed),
      engine_(engine),
      inputs_(kernel, fuzzing_arguments(kernel, seed), seed),
      expected_(run_within(kernel, budget)) {}

tl::expected<Reference, Fault> Reference::make(const Kernel& kernel, uint64_t seed, Engine engine,
                                               int64_t budget) {
  Reference reference(kernel, seed, engine, budget);
  if (reference.expected_.fault) return tl::unexpected(*reference.expected_.fault);
  return reference;
}

Run Reference::run(const Kernel& kernel) const {
  return engine_ == Engine::Native ? run_native(kernel, {}) : run_within(kernel, transformed_budget);
}

Run Reference::run_within(const Kernel& kernel, int64_t budget) const {
  if (engine_ == Engine::Native) return run_native(kernel, {.budget = budget});
  Run run{inputs_};
  // The processor's own flags tell whether any operation rounded or left the real numbers.
  if (kernel->relaxed) std::feclearexcept(FE_ALL_EXCEPT);
  run.fault = interpret(kernel, run.memory.pointers(), {.budget = budget, .require_specified_outputs = true});
  run.exact = kernel->relaxed && std::fetestexcept(FE_ALL_EXCEPT) == 0;
  return run;
}

Run Reference::run_native(const Kernel& kernel, const NativeOptions& options) const {
  Run run{inputs_};
  run.fault = NativeKernel(kernel, options).run(run.memory.pointers());
  return run;
}

}  // namespace nestsmith::fuzz
