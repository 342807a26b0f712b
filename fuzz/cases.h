#pragma once
// The numbered cases of a campaign. A case is a kernel, steps, sizes, inputs and an instruction set, and
// depends on nothing but the plan and its number.

#include <nestsmith/fuzz/audit.h>
#include <nestsmith/fuzz/examine.h>
#include <nestsmith/fuzz/oracle.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/fuzz/subject.h>

namespace nestsmith::fuzz {

constexpr uint64_t default_proof_percent = 5;

struct CasePlan {
  uint64_t seed = 1;
  int max_steps = default_max_steps;
  StepList steps = StepList::builtin();
  // They take turns. Each must have been probed.
  std::vector<Subject> subjects;
  // The share of cases on generated kernels; all of them if there are no subjects.
  uint64_t generated_percent = 0;
  // The share of cases whose fingerprints are compared too. Where they differ, more inputs are tried.
  uint64_t proof_percent = default_proof_percent;
  // Audits each step that is refused as illegal or unproven. The cases stay the same.
  bool audit = false;

  // Throws Error, at the place in the kernel, if it faults. Its inputs follow from the seed, so set that
  // first.
  void add_kernel(std::string name, const Kernel& kernel);
  // What a campaign fuzzes when it is given no kernel.
  void add_builtin_and_generated_kernels();
};

struct CaseRecord {
  uint64_t index;
  uint64_t digest;                   // of the kernel and the steps
  std::span<const StepCount> steps;  // in the order of the step list
  std::optional<Proof> proof;        // if fingerprints were compared
  std::vector<AuditedRefusal> refusals;
};

class Cases {
 public:
  using Tally = std::function<void(const CaseRecord&)>;

  explicit Cases(CasePlan plan);
  Cases(const Cases&) = delete;
  Cases& operator=(const Cases&) = delete;

  [[nodiscard]] const CasePlan& plan() const { return plan_; }

  // Runs a case in this process, where it may throw or crash. One that fails is not tallied.
  Outcome screen(uint64_t index, const Tally& tally);

  // Runs a case step by step, for isolate(). If it has `failed_before`, then passing is a finding too.
  std::optional<Finding> investigate(uint64_t index, bool failed_before, const Tally& tally,
                                     const Announce& announce);

  // The audit of a case that has passed, whatever the plan says.
  std::vector<AuditedRefusal> audit(uint64_t index);

 private:
  // Independent, so that a change to one kind of draw leaves the others alone.
  enum class Stream : uint8_t { Subject, Setup, Steps, Isa, Proof, Audit };

  [[nodiscard]] Random random_for(uint64_t index, Stream stream) const;
  Subject& subject_of(uint64_t index);
  [[nodiscard]] std::optional<Isa> isa_of(uint64_t index) const;
  [[nodiscard]] Sampler::Listener auditor(uint64_t index, std::vector<AuditedRefusal>& refusals) const;
  // Calls `fails` with each reference that the history is held to, until it is true.
  std::optional<Proof> validate(uint64_t index, Subject& subject, const Setup& setup, const History& history,
                                const std::function<bool(const Reference&)>& fails) const;

  CasePlan plan_;
  Sampler sampler_;
  std::optional<Subject> generated_;
};

}  // namespace nestsmith::fuzz
