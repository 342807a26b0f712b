#pragma once
// What must hold for any bytes that reach one of our parsers. A harness throws if it does not.

#include <nestsmith/ir/kernel.h>

namespace nestsmith::parsers {

// Each says whether the input is cheap enough to be worth mutating further.
bool try_kernel(std::string_view text);
bool try_steps(std::string_view kernel_and_script);  // with `script_separator` between them
bool try_json(std::string_view text);                // inputs for `inputs_kernel`
bool try_npy(std::string_view bytes);  // one byte that picks an argument of it, and then the file

constexpr auto keywords = std::to_array<std::string_view>(
    {"kernel",   "fn",          "relaxed", "without",  "in",      "out",      "inout",
     "tmp",      "assume",      "for",     "if",       "else",    "let",      "vector",
     "parallel", "independent", "likely",  "unlikely", "movable", "iterative"});

constexpr std::string_view script_separator = "\n%%\n";

// Every type, and ranks from 0 to 3. One argument has no cells.
constexpr std::string_view inputs_kernel = R"(kernel inputs(N = 3) {
  inout a: f32[2, N]; inout b: f64[N]; inout c: i64[2, 1, 2]; inout d: i32; inout e: i8[2]
  inout f: u8[1, 1]; inout g: i16[2, 2]; inout h: u16[N]; inout x: f32; inout z: f64[2, N - 3]
})";

inline void require(bool holds, std::string_view promise, std::string_view evidence = {}) {
  if (!holds) throw std::logic_error("broken: " + std::string(promise) + "\n" + std::string(evidence));
}

// Bad input may come from anywhere, and the message goes to a terminal.
inline void require_readable(std::string_view message) {
  require(!message.empty(), "an error has a message");
  for (const unsigned char c : message) {
    require((c >= ' ' && c != 0x7F) || c == '\n' || c == '\t', "a message holds no control character",
            message);
  }
}

}  // namespace nestsmith::parsers
