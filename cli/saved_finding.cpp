#include "saved_finding.h"

#include <fmt/core.h>

#include "output.h"

namespace nestsmith::cli {

void SavedFinding::declare(Options& options) {
  options.positional("DIR", folder_, "The finding's folder");
  options.text("--target", "T", target_, "Run this target in the place of the finding's own");
}

fuzz::Finding SavedFinding::load() const {
  fuzz::Finding finding = fuzz::load_finding(folder_);
  if (!target_.empty()) {
    const fuzz::Target other = fuzz::parse_target(target_);
    if (other.is_self() != finding.target.is_self()) {
      throw Error(fmt::format("this finding is of the target '{}', so '{}' cannot stand in for it",
                              finding.target.name, other.name));
    }
    finding.target = other;
  }
  if (!finding.target.is_self())
    tell(fmt::format("running {} in {}", finding.target.name, finding.target.directory.string()));
  return finding;
}

std::string finding_text(const fuzz::Finding& finding) {
  return fmt::format("{}\n{}{}{}", finding.kernel, finding.script(), finding.steps.empty() ? "" : "\n",
                     finding.describe());
}

}  // namespace nestsmith::cli
