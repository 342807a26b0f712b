#pragma once
// A campaign's findings, grouped, with the shortest of each group saved as soon as it arrives.

#include <nestsmith/fuzz/campaign_report.h>

#include <map>
#include <set>

namespace nestsmith::fuzz {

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
