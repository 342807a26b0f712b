#pragma once
// The reference interpreter, which is the language's specification.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith {

struct InterpretOptions {
  // Loop iterations and calls, past which the run stops with a Budget fault.
  int64_t budget = std::numeric_limits<int64_t>::max();
  // Copies may carry an unwritten `tmp` cell into an output. Should that be an Unwritten fault?
  bool require_specified_outputs = false;
};

// Runs the kernel at its current sizes.
[[nodiscard]] std::optional<Fault> interpret(const Kernel& kernel, Pointers arguments,
                                             const InterpretOptions& options = {});

}  // namespace nestsmith
