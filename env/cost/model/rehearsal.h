#pragma once
// Plays a few iterations of each loop, with real values in the general registers. That shows which
// instructions wait for which, through registers and through memory, and how each address moves.

#include <nestsmith/backends/native/regalloc/allocation.h>
#include <nestsmith/env/cost/model/flow.h>
#include <nestsmith/env/cost/model/processor.h>

namespace nestsmith::cost {

// In cycles, with the loops inside.
struct LoopChains {
  double recurrence = 0;  // what each iteration adds to the longest chain
  double depth = 0;       // the longest chain within one iteration
};

struct Access {
  uint32_t buffer;
  uint32_t block;
  uint32_t bytes;
  bool writes;
  int64_t address = 0;
  int64_t lane_stride = 0;       // of a gather
  std::vector<int64_t> strides;  // in bytes, by the depth of each loop around it
};

struct Rehearsal {
  std::vector<LoopChains> loops;
  std::vector<double> branch_depths;  // by block: how long into an iteration its branch is decided
  std::vector<double> stalls;         // by block: its loads that could not be forwarded
  std::vector<Access> accesses;       // but for those of the workspace's own cells
};

// `latencies` is by step.
Rehearsal rehearse(const native::MachineFunction& function, const native::Allocation& allocation,
                   std::span<const double> latencies, std::span<const BlockFlow> flow,
                   const Processor& processor);

}  // namespace nestsmith::cost
