#include <fmt/core.h>
#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/passes/passes.h>

#include <algorithm>

namespace nestsmith {
namespace {

template <class... Words>
consteval std::array<int, sizeof...(Words)> pass_ids(Words... names) {
  return {pass_id(names)...};
}

}  // namespace

Kernel with_stage_on(const Kernel& kernel, Stage stage) {
  if (kernel->runs(stage)) return kernel;
  KernelData data = *kernel;
  data.without.reset(static_cast<size_t>(stage));
  return Kernel(std::move(data));
}

Kernel apply_pass(const Kernel& kernel, int pass) {
  if (pass < 0 || pass >= std::ssize(pass_steps))
    throw Error(fmt::format("there is no pass {}; the ids run from 0 to {}", pass, pass_steps.size() - 1));
  const Result<Kernel> result = after_step(pass_steps[pass](), Outline(kernel));
  if (!result) throw Error(describe(pass_names[pass], result.error()));
  return *result;
}

Kernel apply_passes(Kernel kernel, std::span<const int> passes) {
  for (const int pass : passes) kernel = apply_pass(kernel, pass);
  return kernel;
}

Kernel unoptimized(const Kernel& kernel) {
  KernelData data = *kernel;
  data.without.set();
  return Kernel(std::move(data));
}

std::span<const int> o3_pipeline() {
  static constexpr std::array passes =
      pass_ids("interprocedural_analysis", "function_inlining", "constant_folding", "dead_code_elimination",
               "tail_call_optimization", "alias_analysis", "memory_coalescing", "branch_prediction_hints",
               "vectorization", "loop_invariant_motion", "loop_unrolling", "common_subexpr_elimination",
               "strength_reduction", "register_allocation", "instruction_scheduling");
  return passes;
}

// Inlining and strength reduction shrink most kernels but grow some, and a baseline should be no step back.
std::span<const int> oz_pipeline() {
  static constexpr std::array passes =
      pass_ids("interprocedural_analysis", "constant_folding", "dead_code_elimination",
               "common_subexpr_elimination", "register_allocation");
  return passes;
}

}  // namespace nestsmith
