#pragma once

#include <string>
#include <string_view>

namespace nestsmith {

// Creates or replaces a file. Throws Error, which names it and the cause.
void write_file(const std::string& path, std::string_view text);

// The same, and it returns only once the text is on the disk.
void write_durably(const std::string& path, std::string_view text);

}  // namespace nestsmith
