#pragma once
// Reads the text of native code.

#include <string>
#include <vector>

namespace nestsmith {

inline int count_of(std::string_view part, std::string_view text) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// The instructions of each loop but for its branch, in the order in which the loops end.
inline std::vector<std::string> loops_in(const std::string& assembly) {
  const std::string branch = "  jl 0x";
  std::vector<std::string> loops;
  for (size_t at = 0; (at = assembly.find(branch, at + 1)) != std::string::npos;) {
    const size_t head = assembly.find('\n' + assembly.substr(at + branch.size(), 4));
    if (head < at) loops.push_back(assembly.substr(head, at - head));
  }
  return loops;
}

}  // namespace nestsmith
