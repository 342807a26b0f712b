#pragma once
// A campaign's findings, grouped, with the shortest of each group saved as soon as it arrives.

#include <nestsmith/fuzz/finding.h>

#include <map>
#include <set>

namespace nestsmith::fuzz {

// Findings of one kind, culprit and guilty step.
struct FindingGroup {
  Finding finding;  // the shortest
  std::filesystem::path folder;
  uint64_t count = 0;
};

class FindingStore {
 public:
  // Makes the folder only once there is a finding, but throws Error at once if it could not.
  explicit FindingStore(std::filesystem::path folder);

  const FindingGroup& add(Finding finding);

  // In order of name.
  [[nodiscard]] std::vector<FindingGroup> groups() const;

 private:
  std::filesystem::path folder_;
  std::map<std::string, FindingGroup> groups_;
  std::set<std::filesystem::path> written_;  // by this campaign, which may therefore replace them
};

}  // namespace nestsmith::fuzz
