#pragma once
// Every load and store of one run, as the interpreter makes them. No analysis has a part in it.

#include <nestsmith/ir/run/tensor.h>

namespace nestsmith::fuzz {

// It points into the kernel.
struct LoggedAccess {
  const Stmt* stmt;
  const Exprs* indices;
  Name buffer;
  bool writes;
  std::vector<int64_t> cell;
  std::vector<Size> iteration;  // of the loops around it, outermost first
};

// With every loop run in order, and tmps that start as zeros and keep their values. A fault ends the log
// after the access that made it, and so does a limit of some thousand accesses.
std::vector<LoggedAccess> log_accesses(const Kernel& kernel, Arguments arguments);

}  // namespace nestsmith::fuzz
