#pragma once
// A kernel in machine IR.

#include <nestsmith/backends/native/isa.h>
#include <nestsmith/backends/native/mir/mir.h>
#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith::native {

// A check that can stop a run. Its pointers are into the kernel.
struct FaultSite {
  Fault::Kind kind = Fault::Kind::OutOfBounds;
  const Stmt* stmt = nullptr;  // null in a function, where the workspace tells which statement called
  Name name;                   // of the buffer, or of the function
  const Exprs* indices = nullptr;
  bool writes = false;
  uint32_t dimension = 0;
  int64_t extent = 0;
  int lane_bytes = 0;  // of the subscripts, if the check is on lanes
};

struct Program {
  std::vector<MachineFunction> functions;  // the kernel's body first
  std::vector<FaultSite> sites;
  int64_t workspace_bytes = 0;  // with the header, which the argument pointers follow
};

// With `counts_budget`, loops and calls spend the budget in the workspace.
Program lower(const Kernel& kernel, Isa isa, bool counts_budget);

}  // namespace nestsmith::native
