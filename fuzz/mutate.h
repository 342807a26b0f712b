#pragma once
// Random changes to a kernel.

#include <nestsmith/fuzz/features.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// A valid kernel a few random edits away from `kernel`, with the same sizes and no wrong mark. It computes
// something else, and now and then it faults. No edit adds a construct that `features` leaves out.
Kernel mutate_kernel(const Kernel& kernel, uint64_t seed, Features features = Features::all());

}  // namespace nestsmith
