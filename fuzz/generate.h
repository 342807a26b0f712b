#pragma once
// Random kernels.

#include <nestsmith/fuzz/features.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// A valid kernel that ends within a few thousand statement executions, and that faults at no allowed size on
// seeded_arguments(). A seed gives the same kernel on every machine.
Kernel generate_kernel(uint64_t seed, Features features = Features::all());

// The features that this kernel was drawn with. Switching off any other leaves it as it is.
Features features_used(uint64_t seed, Features features = Features::all());

}  // namespace nestsmith
