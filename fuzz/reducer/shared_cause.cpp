// Faults in the code that many steps share.

#include <nestsmith/fuzz/oracle.h>
#include <nestsmith/fuzz/reducer/cause.h>
#include <nestsmith/fuzz/reducer/experiment.h>
#include <nestsmith/fuzz/reducer/false_claims.h>
#include <nestsmith/fuzz/reducer/missed_dependence.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/outline.h>
#include <nestsmith/transforms/rewrite/private_tmps.h>

#include <set>

namespace nestsmith::fuzz {
namespace {

constexpr int draws_of_each_step = 40;
constexpr int most_controls = 12;

bool goes_wrong(const Witness& witness, const Kernel& result) {
  const Kernel sized = witness.sized();
  const auto reference =
      Reference::make(sized, witness.arguments(sized), Engine::Interpreter, interpreter_budget);
  const History history{witness.kernel, {Applied{result, ""}}};
  return reference && Oracle(history, *reference, std::nullopt).diagnose([](const Failure&) {});
}

// Every step has its marks proved again, and may first have a tmp made private.
std::string wrong_service(const Witness& witness, const Kernel& result) {
  if (!goes_wrong(witness, result)) return "";
  if (!goes_wrong(witness, with_fewer_marks(result, without_vector))) return "mark-vector";
  if (!goes_wrong(witness, with_fewer_marks(result, [](Marks) { return Marks{}; }))) return "mark-parallel";
  const Outline outline(witness.kernel);
  for (const Site& site : outline.sites()) {
    const std::optional<Kernel> sunk =
        site.is<Buffer>() ? with_tmp_sunk(outline, site.buffer().name) : std::nullopt;
    if (sunk && goes_wrong(witness, *sunk)) return "private-tmp";
  }
  return "";
}

std::string blame_shared_code(const Finding& finding, const StepList& steps) {
  const Witness witness = Witness::of(finding);
  History history{witness.kernel};
  std::string id = source_of_false_claim(witness, [&] {
    apply_steps(history, witness.steps, steps, [](size_t) {});
    if (finding.culprit == Culprit::Native)
      NativeKernel(witness.with_kernel(history.kernel()).sized(), {.isa = finding.trial.isa});
  });
  if (!id.empty() || finding.culprit == Culprit::Native) return id;
  if (StepList::builtin().find(finding.guilty_step()) == nullptr) return "";
  id = missed_dependence(witness);
  // A mark is proved on what the step gave.
  if (id.empty()) {
    const Kernel plain = with_fewer_marks(history.kernel(), [](Marks) { return Marks{}; });
    id = missed_dependence(witness.with_kernel(parse_kernel(to_string(plain))));
  }
  return id.empty() ? wrong_service(witness, history.kernel()) : id;
}

class EarlierSteps {
 public:
  EarlierSteps(const Finding& finding, const SearchPlan& plan)
      : finding_(finding), plan_(plan), witness_(Witness::of(finding)) {}

  [[nodiscard]] std::optional<Finding> first() const {
    const Outline outline(witness_.kernel);
    for (const StepKind& kind : StepList::builtin().kinds()) {
      if (kind.info.name == finding_.guilty_step()) break;
      Random random(hash_text(kind.info.name));
      std::set<std::string> tried;
      for (int draw = 0; draw < draws_of_each_step; ++draw) {
        const std::unique_ptr<Step> step = kind.draw(outline, random);
        if (!step || !tried.insert(step->text()).second) continue;
        std::optional<Finding> found = attempt(witness_.kernel, step->text()).found;
        if (found && !has_a_fault_of_its_own(step->text())) return found;
      }
    }
    return std::nullopt;
  }

 private:
  struct Result {
    std::optional<Finding> found;
    bool passed;
  };

  [[nodiscard]] Result attempt(const Kernel& kernel, const std::string& step) const {
    Witness witness = witness_.with_kernel(kernel);
    Finding model = finding_;
    witness.steps = model.steps = {step};
    const SoughtFailure sought(std::move(model), SoughtFailure::Match::AnyMiscompile);
    Attempts attempts(sought, *plan_.steps, plan_.limits.hang_seconds, [](const Finding&) {});
    std::optional<Finding> found = attempts.attempt(witness);
    return {std::move(found), attempts.passed()};
  }

  // Does it fail on most of the smaller kernels that the guilty step gets right?
  [[nodiscard]] bool has_a_fault_of_its_own(const std::string& step) const {
    SmallerKernels smaller(witness_.kernel);
    int controls = 0;
    int failures = 0;
    for (std::optional<Kernel> kernel; controls < most_controls && (kernel = smaller.next());) {
      if (!attempt(*kernel, witness_.steps.back()).passed) continue;
      const Result result = attempt(*kernel, step);
      controls += result.found || result.passed ? 1 : 0;
      failures += result.found ? 1 : 0;
    }
    return failures >= 2 && 3 * failures > 2 * controls;
  }

  const Finding& finding_;
  const SearchPlan& plan_;
  Witness witness_;
};

}  // namespace

std::string shared_cause(const Finding& finding, const SearchPlan& plan) {
  if (!is_miscompile(finding.kind) || !finding.target.is_self()) return "";
  return answer_of([&] { return blame_shared_code(finding, *plan.steps); }, plan.limits);
}

std::optional<Finding> through_earlier_step(const Finding& finding, const SearchPlan& plan) {
  if (finding.steps.size() != 1 || is_runaway(finding.kind)) return std::nullopt;
  const std::string answer = answer_of(
      [&] {
        const std::optional<Finding> found = EarlierSteps(finding, plan).first();
        return found ? encode(*found) : "";
      },
      plan.limits);
  return answer.empty() ? std::nullopt : std::optional(decode_finding(answer));
}

}  // namespace nestsmith::fuzz
