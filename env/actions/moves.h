#pragma once
// The steps that the Schedule space offers. A move is a line of a script in which roles stand for names.

#include <nestsmith/env/actions/loop_facts.h>
#include <nestsmith/env/actions/roles.h>
#include <nestsmith/transforms/step.h>

namespace nestsmith {

// How the mask learns whether a move is legal.
enum class Proof : uint8_t {
  Needless,
  Skew,        // likewise; but it helps only where OUTER carries a dependence that is not straight
  Swap,        // it is where "interchange OUTER L" is
  Jam,         // it is where the loop carries only straight dependences, or else where the step's checks pass
  Distribute,  // the same
  Vectorize,   // it is where the loop carries nothing, or else where those pass
  Fuse,        // those alone, for loops that are not pieces of one
  ComputeAt,   // those alone, for a tmp of the kernel as it was written
  Own,         // those alone
};

// What a step's own checks do not ask: is it worth trying, and how much code would it add?
struct MoveRule {
  std::string_view line;
  Proof proof;
  Effect effect;
  // The loop must run more often than this, at the current sizes.
  int64_t trips_above = 0;
  // How many copies of the loop's body it adds; `every_trip` for as many as the loop has trips.
  int64_t copies = 0;
  // Anything else that it needs, or null.
  bool (*needs)(const LoopRoles&) = nullptr;

  // It is not for a tail, a loop that has been unrolled, or one that copies a buffer.
  bool comes_early = false;

  static constexpr int64_t every_trip = -1;
  static constexpr bool early = true;
};

// A line with roles, read once.
class StepPattern {
 public:
  explicit StepPattern(std::string_view line);

  [[nodiscard]] const StepInfo& info() const { return kind_->info; }
  [[nodiscard]] bool names(LoopRole role) const { return roles_[static_cast<size_t>(role)]; }
  [[nodiscard]] bool can_be_filled(RoleSet known) const { return (roles_ & ~known).none(); }

  [[nodiscard]] std::unique_ptr<Step> filled(const RoleNames& names) const;

 private:
  const StepKind* kind_;
  std::unique_ptr<Step> prototype_;
  Fields fields_;
  RoleSet roles_;
};

struct LoopMove {
  MoveRule rule;
  StepPattern step{rule.line};
};

// A step on the whole kernel. It is always legal where it is offered, but may have no effect.
struct KernelMove {
  std::string_view line;
  Effect effect;
  bool (*needs)(const Outline&);
  // The kernel may have grown by this many nodes at most. Steps that reason about every pair of accesses come
  // before those that copy code.
  int64_t most_growth = std::numeric_limits<int64_t>::max();
  StepPattern step{line};
};

// Their order is part of the Schedule space's version.
std::span<const LoopMove> loop_moves();
std::span<const KernelMove> kernel_moves();

}  // namespace nestsmith
