#pragma once
// Is a state right? Only then is it timed.

#include <nestsmith/env/cost/limits.h>

namespace nestsmith::cost {

// Compiles the state, runs it within the limits, and compares its outputs with those of the start. Then gives
// that many measurements of its run time, in seconds. Throws CostError.
std::vector<double> check_and_time(const Kernel& start, const Kernel& state, const RunLimits& limits,
                                   int count);

}  // namespace nestsmith::cost
