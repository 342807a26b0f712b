#pragma once
// How often each branch is taken. It follows a fixed number of random paths through the kernel at its current
// sizes: one iteration of each loop, on cells that are drawn as seeded inputs are.

#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// For each site that is an `if` which enough paths reach, the share of them that take its first arm.
std::vector<std::optional<double>> branch_profile(const Outline& outline);

}  // namespace nestsmith
