#pragma once
// For the refusal audit alone. What this gives may be wrong code.

#include <nestsmith/transforms/step.h>

namespace nestsmith {

// The step's result without its test of legality. No mark is proved again.
Result<Kernel> forced(Step& step, const Outline& outline);

}  // namespace nestsmith
