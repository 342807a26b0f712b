#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace nestsmith {

// For a message that quotes a file: it may hold anything, and a terminal would act on it.
inline std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](char c) { return (c < ' ' || c > '~') && c != '\t'; }, '?');
  return shown;
}

}  // namespace nestsmith
