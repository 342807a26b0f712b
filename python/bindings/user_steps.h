#pragma once
// Steps that are Python functions. They run in forked children, and in theirs.

#include <nestsmith/fuzz/forking.h>
#include <nestsmith/transforms/step_list.h>

#include "bindings.h"

namespace nestsmith::python {

// Made and destroyed with the GIL held. In between, this thread may release it and start children.
class UserSteps {
 public:
  // Each is a nestsmith.steps.Step.
  explicit UserSteps(std::vector<nb::object> steps);

  [[nodiscard]] std::span<const StepKind> kinds() const { return kinds_; }
  [[nodiscard]] StepList with_builtin() const;
  // Raises what a signal's handler has raised, or does now, such as KeyboardInterrupt. Needs the GIL.
  static void raise_interruption();

 private:
  std::vector<nb::object> steps_;  // the kinds only borrow them, as they are copied without the GIL
  std::vector<StepKind> kinds_;
  std::optional<fuzz::ForkReplacement> forks_;
};

}  // namespace nestsmith::python
