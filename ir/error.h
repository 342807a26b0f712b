#pragma once
// Errors in what the user gave us, and the source text that they point into.

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace nestsmith {

// Both count from 1; line 0 means that the place is unknown.
struct Location {
  uint32_t line = 0;
  uint32_t column = 0;
};

// Bad input. A fault in Nestsmith itself is a std::logic_error.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Location where = {})
      : std::runtime_error(message), where(where) {}
  Location where;
};

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct Source {
  std::string name;
  std::string text;

  // Reads a file, or standard input for "-". Throws Error past limits::source_bytes.
  static Source read(const std::string& path);

  // "name:line:column: error: message", then that line and a caret.
  [[nodiscard]] std::string describe(Location where, std::string_view message) const;
};

// "; did you mean 'x'?" if a candidate is close to `word`, else nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace nestsmith
