#pragma once
// The fifteen passes: whole-kernel steps, which the pass-ordering environment knows by number.

#include <nestsmith/ir/kernel.h>

#include <algorithm>

namespace nestsmith {

// A pass's id is its position here.
inline constexpr std::array<std::string_view, 15> pass_names = {
    "dead_code_elimination",   "constant_folding",
    "loop_unrolling",          "function_inlining",
    "vectorization",           "loop_invariant_motion",
    "strength_reduction",      "common_subexpr_elimination",
    "tail_call_optimization",  "branch_prediction_hints",
    "register_allocation",     "instruction_scheduling",
    "memory_coalescing",       "alias_analysis",
    "interprocedural_analysis"};

// One past the last id if no pass has that name.
constexpr int pass_id(std::string_view name) {
  return static_cast<int>(std::ranges::find(pass_names, name) - pass_names.begin());
}

// The same kernel if the pass has no effect. Throws Error for an unknown id, or if the result would pass a
// limit on kernels.
Kernel apply_pass(const Kernel& kernel, int pass);
Kernel apply_passes(Kernel kernel, std::span<const int> passes);

// The kernel with every optional stage of the back end off, which is where an episode starts.
Kernel unoptimized(const Kernel& kernel);

// Fixed lists of ids: for fast code, and for small code.
std::span<const int> o3_pipeline();
std::span<const int> oz_pipeline();

}  // namespace nestsmith
