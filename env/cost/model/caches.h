#pragma once
// Cache misses, from footprints: a loop reuses what its last iteration touched if one iteration's lines fit.
// The kernel runs again and again, so it is such a loop too.

#include <nestsmith/env/cost/model/rehearsal.h>

namespace nestsmith::cost {

// By loop: the cycles that the misses of its own accesses take in one run of the kernel.
std::vector<double> miss_cycles(const native::MachineFunction& function, std::span<const Access> accesses,
                                std::span<const BlockFlow> flow, const Processor& processor);

}  // namespace nestsmith::cost
