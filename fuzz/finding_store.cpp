#include <fmt/core.h>
#include <nestsmith/fuzz/finding_store.h>
#include <unistd.h>

#include <cstring>

namespace nestsmith::fuzz {
namespace {

// The origin breaks ties, so that the order of arrival does not matter.
auto length_of(const Finding& finding) {
  return std::tuple(finding.steps.size(), finding.kernel.size(), finding.origin.size(),
                    std::string_view(finding.origin));
}

}  // namespace

FindingStore::FindingStore(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::filesystem::path existing = std::filesystem::absolute(folder_);
  while (!std::filesystem::exists(existing)) existing = existing.parent_path();
  if (access((existing / ".").c_str(), W_OK | X_OK) != 0) {
    throw Error(fmt::format("cannot save findings in {}: {}", folder_.string(), std::strerror(errno)));
  }
}

const FindingGroup& FindingStore::add(Finding finding) {
  FindingGroup& group = groups_[finding.group()];
  if (group.count++ > 0 && length_of(group.finding) <= length_of(finding)) return group;
  const std::filesystem::path replaced = std::exchange(group.folder, folder_of(finding, folder_));
  if (save_finding(finding, group.folder)) written_.insert(group.folder);
  if (replaced != group.folder && written_.erase(replaced) != 0) std::filesystem::remove_all(replaced);
  group.finding = std::move(finding);
  return group;
}

std::vector<FindingGroup> FindingStore::groups() const {
  std::vector<FindingGroup> result;
  result.reserve(groups_.size());
  for (const auto& [name, group] : groups_) result.push_back(group);
  return result;
}

}  // namespace nestsmith::fuzz
