#pragma once
// What a step changed, going by the printed kernels alone. Each has few answers, and may have none.

#include <string>
#include <string_view>

namespace nestsmith::fuzz {

// A word for the first operator that the second text has less often.
std::string lost_operator(std::string_view before, std::string_view after);

// Where both have as many lines: "bound", "guard", "subscript" or "value", for the first difference.
std::string_view changed_place(std::string_view before, std::string_view after);

}  // namespace nestsmith::fuzz
