#pragma once
// Every stage before encoding, for those who study the code and do not run it.

#include <nestsmith/backends/native/lower/program.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/backends/native/regalloc/allocation.h>

namespace nestsmith::native {

struct AllocatedProgram {
  Isa isa;
  Program program;                      // points into the kernel
  std::vector<Allocation> allocations;  // by function
};

// Throws Error past a limit.
AllocatedProgram lower_and_allocate(const Kernel& kernel, const NativeOptions& options);

}  // namespace nestsmith::native
