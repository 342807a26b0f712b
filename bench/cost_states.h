#pragma once
// The kernels and the states on which costs are judged.

#include <nestsmith/kernels/builtin.h>

namespace nestsmith {

// The cost model's constants were fitted to some built-in kernels, and the others were held out.
bool tuned_the_model(const BuiltinKernel& builtin);

// At sizes whose data takes 1 MiB or more, with little enough work for a run of milliseconds; if there are
// any.
std::optional<Kernel> past_second_level_cache(const BuiltinKernel& builtin);

// The loop steps are the fuzzer's, or else the Schedule space's.
enum class Moves : uint8_t { Passes, LoopSteps, Schedule };

// The start, and then what random sequences make of it: up to `count` states, no two with the same code.
std::vector<Kernel> random_states(const Kernel& kernel, Moves moves, size_t count, uint64_t seed = 0);

// With the mean rank for ties.
double spearman(std::span<const double> a, std::span<const double> b);

}  // namespace nestsmith
