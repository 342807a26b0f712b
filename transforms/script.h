#pragma once
// Scripts: steps as text, one to a line or between semicolons.

#include <nestsmith/transforms/step_list.h>

namespace nestsmith {

// A kernel, and the steps that made it.
struct History {
  Kernel start;
  std::vector<Applied> steps;  // only those that changed the kernel

  [[nodiscard]] const Kernel& kernel() const { return steps.empty() ? start : steps.back().kernel; }
  // One step to a line, with every name spelled out, so that it replays.
  [[nodiscard]] std::string script() const;
};

struct ScriptResult {
  History history;                 // as far as the script got
  std::vector<std::string> notes;  // "file:line: simplify had no effect"
  std::optional<Refusal> refusal;  // what stopped it
  std::string message;             // "file:line: cannot ...", if it was stopped
};

// Throws Error, with a complete message and before any step runs, if the script cannot be read.
ScriptResult run_script(const Kernel& kernel, const Source& script,
                        const StepList& steps = StepList::builtin());

// Throws that same Error, and runs nothing.
void check_script(const Source& script, const StepList& steps = StepList::builtin());

// The kernel after the script. Throws Error if a step is refused.
Kernel transform(const Kernel& kernel, std::string_view script);

}  // namespace nestsmith
