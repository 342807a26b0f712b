#pragma once
// Tells whether something started threads.

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>

namespace nestsmith {

inline std::set<std::string> threads_of_process() {
  std::set<std::string> ids;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) ids.insert(task.path());
  return ids;
}

// Of those that are still there.
inline int64_t threads_started_since(const std::set<std::string>& before) {
  return std::ranges::count_if(threads_of_process(),
                               [&](const std::string& id) { return !before.contains(id); });
}

}  // namespace nestsmith
