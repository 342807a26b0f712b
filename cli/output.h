#pragma once
// Results go to standard output, and all else to standard error.

#include <nestsmith/ir/time_text.h>

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace nestsmith::cli {

using Json = nlohmann::ordered_json;

// Makes a write that cannot succeed fail, rather than end the program or land in some other file.
void guard_standard_streams();

// Both throw Error if standard output is closed or full.
void print(std::string_view text);
void print_json(const Json& value);

// "1 case", "2 cases"
std::string counted(uint64_t count, std::string_view noun);

// One line on standard error.
void tell(std::string_view message) noexcept;

}  // namespace nestsmith::cli
