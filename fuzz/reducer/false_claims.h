#pragma once
// Holds the solver to isl, and ranges, proofs and the simplifier to the interpreter.

#include <nestsmith/fuzz/reducer/witness.h>

namespace nestsmith::fuzz {

// The most basic of those that says something false during `work`, as a group's id; or nothing. Claims are
// tried at the witness's sizes, on its inputs and a few others.
std::string source_of_false_claim(const Witness& witness, const std::function<void()>& work);

}  // namespace nestsmith::fuzz
