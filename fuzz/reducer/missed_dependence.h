#pragma once
// Holds the dependence analysis to one real run.

#include <nestsmith/fuzz/reducer/witness.h>

namespace nestsmith::fuzz {

// How the analysis is wrong about the kernel, on the witness's sizes and inputs, as a group's id; or nothing.
// The kernel must come from text, so that no two accesses share a node.
std::string missed_dependence(const Witness& witness);

}  // namespace nestsmith::fuzz
