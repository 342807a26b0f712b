#include <fmt/format.h>
#include <nestsmith/fuzz/message_gist.h>
#include <nestsmith/fuzz/reducer/cause.h>

namespace nestsmith::fuzz {
namespace {

// The smallest kernel that shows the fault in any way is more alike from seed to seed.
Finding smallest_of_any_kind(Finding finding, SearchPlan plan) {
  if (!is_miscompile(finding.kind)) return finding;
  plan.sought = SoughtFailure(finding, SoughtFailure::Match::AnyMiscompile);
  search(Finding(finding), shrinking_passes(), plan, [&](const Finding& smaller) { finding = smaller; });
  return finding;
}

std::string step_cause(Finding finding, const SearchPlan& plan) {
  const bool is_builtin = StepList::builtin().find(finding.guilty_step()) != nullptr;
  while (true) {
    // A fault in a user's own step is theirs, unless it trusted an analysis of ours.
    if (std::string id = shared_cause(finding, plan); !id.empty()) return id;
    finding = smallest_of_any_kind(std::move(finding), plan);
    std::optional<Finding> earlier =
        is_builtin && !plan.deadline.passed() ? through_earlier_step(finding, plan) : std::nullopt;
    if (!earlier) break;
    finding = std::move(*earlier);
  }
  return fmt::format(
      "{}-{}", finding.guilty_step(),
      is_miscompile(finding.kind) ? effect_of(finding, plan, !is_builtin) : message_id(finding));
}

}  // namespace

std::string cause_of(const Finding& finding, const SearchPlan& plan) {
  if (finding.culprit == Culprit::Interpreter) return as_id("interpreter-" + message_id(finding));
  if (finding.culprit == Culprit::Step) return as_id(step_cause(finding, plan));
  if (std::string id = shared_cause(finding, plan); !id.empty()) return id;
  const std::string id = native_cause(smallest_of_any_kind(finding, plan), plan);
  return as_id("native-" + (id.empty() ? message_id(finding) : id));
}

}  // namespace nestsmith::fuzz
