#pragma once
// Was a refusal needed? The audit forces the step, and traces the kernel before and after it.

#include <nestsmith/transforms/step.h>

namespace nestsmith::fuzz {

enum class Need : uint8_t {
  Needed,    // the forced step reversed a conflicting pair of accesses, or made the kernel fault
  Needless,  // it did not, at the witness's sizes or at drawn ones
  Unjudged,  // the step cannot be forced, or the kernel cannot be traced
};

// The step was refused on this kernel, as illegal or unproven.
Need audit_refusal(Step& step, const Kernel& kernel, const Refusal& refusal, Random random);

// Is every subscript, bound and guard of an access made of sizes and loop variables by sums, by `*`, `/` and
// `%` with constants, and by min, max, comparisons and logic? There the analysis claims to be exact.
bool is_affine(const Kernel& kernel);

// Dependence refusals, by Need.
struct AuditCount {
  std::array<uint64_t, 3> by_need{};

  [[nodiscard]] uint64_t of(Need need) const { return by_need[static_cast<size_t>(need)]; }
  [[nodiscard]] uint64_t judged() const { return of(Need::Needed) + of(Need::Needless); }
  [[nodiscard]] uint64_t total() const { return judged() + of(Need::Unjudged); }
  AuditCount& operator+=(const AuditCount& other);
};

struct AuditedRefusal {
  size_t kind;  // its place in the step list
  Kernel kernel;
  bool affine;
  std::string step;
  Refusal refusal;
  Need need;
};

// Of one kind of step.
struct StepAudit {
  AuditCount affine, other;
  std::vector<AuditedRefusal> examples;  // a few of the smallest needless ones, those on affine kernels first
};

}  // namespace nestsmith::fuzz
