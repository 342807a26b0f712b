#pragma once
// What a step changed in a kernel's text, at a cost that is about linear in its size.

#include <cstdint>
#include <string_view>
#include <vector>

namespace nestsmith::fuzz::report {

enum class Edit : uint8_t { Kept, Removed, Added };

struct DiffLine {
  Edit edit = Edit::Kept;
  std::string_view text;
  size_t before = 0;  // line numbers, from 1; 0 on the side that does not have it
  size_t after = 0;
};

// Every line of both, in order. Most steps move code in or out of a loop, so a line
// that differs only in indentation is kept, with its new text.
std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after);

struct LinePart {
  std::string_view text;
  bool changed = false;
};

// A line, cut where it differs from the most similar line that it replaces or that replaces it. With no
// similar line, it is one unchanged part.
std::vector<LinePart> changed_parts(const std::vector<DiffLine>& lines, size_t index);

}  // namespace nestsmith::fuzz::report
