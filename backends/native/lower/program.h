#pragma once
// A kernel in machine IR.

#include <nestsmith/backends/native/budget.h>
#include <nestsmith/backends/native/isa.h>
#include <nestsmith/backends/native/mir/mir.h>
#include <nestsmith/backends/native/runtime/team.h>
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
  // The kernel's body, the functions that are called, and then a share of each threaded loop.
  std::vector<MachineFunction> functions;
  std::vector<ThreadedLoop> threaded_loops;  // as yet without their entry points
  std::vector<FaultSite> sites;
  // Counted from a workspace's header.
  int32_t inputs_offset = 0;  // the inputs of the kernel's body are the pointers to its arguments
  int64_t body_bytes = 0;
  int64_t share_bytes = 0;
};

struct LoweringOptions {
  Isa isa;
  bool counts_budget = false;  // loops and calls spend the budget in the workspace
  bool threaded = false;       // the outermost `parallel` loop of a nest is cut into shares
  const BudgetPrices* prices = nullptr;
};

Program lower(const Kernel& kernel, const LoweringOptions& options);

}  // namespace nestsmith::native
