#pragma once
// The numbered cases of a campaign. A case is a kernel, steps, sizes, inputs and an instruction set, and
// depends on nothing but the plan and its number.

#include <nestsmith/fuzz/isolate.h>
#include <nestsmith/fuzz/oracle.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/fuzz/subject.h>

namespace nestsmith::fuzz {

struct CasePlan {
  uint64_t seed = 1;
  int max_steps = default_max_steps;
  StepList steps = StepList::builtin();
  // They take turns. Each must have been probed.
  std::vector<Subject> subjects;
  // The share of cases on generated kernels; all of them if there are no subjects.
  uint64_t generated_percent = 0;

  // Throws Error, at the place in the kernel, if it faults. Its inputs follow from the seed, so set that
  // first.
  void add_kernel(std::string name, const Kernel& kernel);
  // What a campaign fuzzes when it is given no kernel.
  void add_builtin_and_generated_kernels();
};

class Cases {
 public:
  // Told of a hash of the case's kernel and steps, and of how each kind of step fared.
  using Tally = std::function<void(uint64_t digest, std::span<const StepCount> counts)>;

  explicit Cases(CasePlan plan);
  Cases(const Cases&) = delete;
  Cases& operator=(const Cases&) = delete;

  [[nodiscard]] const CasePlan& plan() const { return plan_; }

  // Runs a case in this process, where it may throw or crash. One that fails is not tallied.
  Outcome screen(uint64_t index, const Tally& tally);

  // Runs a case step by step, for isolate(). If it has `failed_before`, then passing is a finding too.
  std::optional<Finding> investigate(uint64_t index, bool failed_before, const Tally& tally,
                                     const Announce& announce);

 private:
  // Independent, so that a change to one kind of draw leaves the others alone.
  enum class Stream : uint8_t { Subject, Setup, Steps, Isa };

  [[nodiscard]] Random random_for(uint64_t index, Stream stream) const;
  Subject& subject_of(uint64_t index);
  [[nodiscard]] std::optional<Isa> isa_of(uint64_t index) const;

  CasePlan plan_;
  Sampler sampler_;
  std::optional<Subject> generated_;
};

// The first bad step of a history, if any, as a finding that starts from `blank`'s kernel and origin.
std::optional<Finding> examine(const History& history, const StepList& steps, const Reference& reference,
                               std::optional<Isa> isa, Finding blank, const Announce& announce);

}  // namespace nestsmith::fuzz
