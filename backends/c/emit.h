#pragma once
// The C back end: readable, standalone C11 with no undefined behaviour.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

struct COptions {
  // The function's name, which must be a C identifier. If empty, it is the kernel's with "_kernel" added,
  // which no name in the C library has.
  std::string function;
};

// One function, `int NAME(sizes..., arguments...)`, which holds for every allowed size and returns 0 or an
// error code.
std::string emit_c(const Kernel& kernel, const COptions& options = {});

}  // namespace nestsmith
