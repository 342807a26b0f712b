#pragma once
// Running a saved finding again.

#include <nestsmith/fuzz/finding.h>
#include <nestsmith/transforms/step_list.h>

namespace nestsmith::fuzz {

// How the finding fails now, or nothing if it passes or a step is refused. It runs in a child process, so a
// crash is a result like any other. Throws Error if the kernel or the steps cannot be read, or if this
// processor lacks the instruction set that is at fault.
std::optional<Finding> replay(const Finding& finding, const StepList& steps = StepList::builtin());

}  // namespace nestsmith::fuzz
