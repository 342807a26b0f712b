#pragma once
// The Autophase observation: counts of a kernel's structure, chosen so that each pass's work shows in them.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// A count stops here, so that the space has finite bounds.
inline constexpr int64_t max_autophase_count = limits::kernel_nodes;

const std::vector<std::string>& autophase_names();

struct Autophase {
  // clang-format off
  enum Count : uint8_t {
    Instructions, Statements, Loops, InnermostLoops, LoopDepth, PerfectNests, ShortLoops, DataDependentLoops,
    VectorLoops, ParallelLoops, IndependentLoops, Log2Iterations, InnermostInstructions,
    Branches, HintedBranches, BranchesInLoops, Selects, Comparisons,
    Functions, MovableFunctions, IterativeFunctions, SelfCalls, Calls, CallsInLoops, ConstantArguments,
    Lets, Tmps, ScalarTmps, UnreadDeclarations, Loads, Stores, Updates,
    InvariantAccesses, UnitAccesses, StridedAccesses, IrregularAccesses,
    FloatOps, IntegerOps, Multiplications, Divisions, ByConstant, Shifts, Casts, LibraryOps,
    Constants, ConstantOps, InvariantOps, RepeatedOps, IndexSums, Arguments, Relaxed,
    FirstStage,  // then 1 for each of the back end's stages that is on
  };
  // clang-format on

  explicit Autophase(const Kernel& kernel);

  std::vector<int64_t> counts;
};

}  // namespace nestsmith
