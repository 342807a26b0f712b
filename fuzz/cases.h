#pragma once
// The numbered cases of a campaign. A case is a kernel, steps, sizes, inputs and an instruction set, and
// depends on nothing but the plan and its number.

#include <nestsmith/fuzz/case_plan.h>
#include <nestsmith/fuzz/case_record.h>
#include <nestsmith/fuzz/examine.h>

namespace nestsmith::fuzz {

class Cases {
 public:
  // Throws Error if a step under test is not in the list.
  explicit Cases(CasePlan plan, const Limits& limits = {});
  Cases(const Cases&) = delete;
  Cases& operator=(const Cases&) = delete;

  [[nodiscard]] const CasePlan& plan() const { return plan_; }
  // The plan's steps, and the target's.
  [[nodiscard]] const StepList& steps() const { return steps_; }

  // Runs a case in this process, where it may throw or crash.
  CaseRecord screen(uint64_t index);

  // Runs a case step by step, for isolate(). If there is an `earlier_failure`, then passing is a finding too.
  // `on_record` hears of the case as far as it has got.
  std::optional<Finding> investigate(uint64_t index, const std::string& earlier_failure,
                                     const std::function<void(const CaseRecord&)>& on_record,
                                     const Announce& announce);

  // The audit of a case that has passed.
  std::vector<AuditedRefusal> audit(uint64_t index);

 private:
  // Independent, so that a change to one kind of draw leaves the others alone.
  enum class Stream : uint8_t { Subject, Setup, Steps, Isa, Proof, Audit, Mutation, UnderTest, MoreInputs };

  struct Drawn {
    History history;
    CaseRecord record;
    std::vector<AuditedRefusal> audited;
  };
  using BeforeTrying = std::function<void(const History&, Step&)>;
  using Judge = std::function<bool(const Reference&)>;

  [[nodiscard]] Random random_for(uint64_t index, Stream stream) const;
  Subject& subject_of(uint64_t index);
  Subject& perhaps_mutated(Subject& subject, Random random);
  [[nodiscard]] std::optional<Isa> isa_of(uint64_t index) const;
  [[nodiscard]] uint32_t place_of(std::string_view step) const;

  Drawn draw_steps(uint64_t index, const Setup& setup, const BeforeTrying& before_trying);
  [[nodiscard]] CaseRecord with_steps(CaseRecord record, const Kernel& start,
                                      std::span<const std::string> steps) const;
  // True if one changed the kernel.
  bool apply_step_under_test(History& history, Random random, const Sampler::Listener& listener) const;
  // Calls `fails` with each reference that the history is held to, until it is true.
  std::optional<Proof> validate(uint64_t index, Subject& subject, const Setup& setup, const History& history,
                                const Judge& fails) const;
  void judge(Drawn& drawn, Subject& subject, const Setup& setup) const;

  CasePlan plan_;
  Limits limits_;
  StepList steps_;
  std::vector<const StepKind*> under_test_;
  StepList sampled_;  // the others
  Sampler sampler_;
  std::optional<Subject> made_;  // the latest generated or mutated kernel
};

}  // namespace nestsmith::fuzz
