#pragma once
// Running a saved finding again.

#include <nestsmith/fuzz/finding.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith::fuzz {

// How the finding fails now, or nothing if it passes or a step is refused. It runs in a child process, so a
// crash is a result like any other. Its target's step is added to the list. Throws Error if the kernel, the
// steps or the inputs cannot be read, or if this processor lacks the instruction set that is at fault.
std::optional<Finding> replay(const Finding& finding, const StepList& steps = StepList::builtin());

// The list, with the step of that target in the place of any other's.
StepList steps_for(const Target& target, const Limits& limits, const StepList& steps);

// Adds the steps to the history, and calls `before` with each one's number, from 1. False if one is refused.
// Throws StepFailure once it has added a result that is invalid.
bool apply_steps(History& history, std::span<const std::string> lines, const StepList& steps,
                 const std::function<void(size_t)>& before);

// The trial's inputs, for the kernel at its sizes.
Arguments arguments_of(const Trial& trial, const Kernel& kernel);

}  // namespace nestsmith::fuzz
