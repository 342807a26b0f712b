#include <fmt/format.h>
#include <nestsmith/fuzz/reducer/cause.h>

namespace nestsmith::fuzz {

std::string cause_of(const Finding& finding, const SearchPlan&) {
  if (!is_miscompile(finding.kind)) return finding.signature();
  return as_id(fmt::format(
      "{}-miscompile", finding.culprit == Culprit::Step ? finding.guilty_step() : name_of(finding.culprit)));
}

}  // namespace nestsmith::fuzz
