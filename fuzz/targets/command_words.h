#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nestsmith::fuzz {

// The words of a command, with a shell's quotes and backslashes, and nothing expanded. Throws Error if there
// are none, if a quote is open, or if only a shell could run it.
std::vector<std::string> command_words(std::string_view command);

}  // namespace nestsmith::fuzz
