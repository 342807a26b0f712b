#pragma once
// The text form. Parsing what is printed gives the same kernel.

#include <fmt/format.h>
#include <nestsmith/ir/kernel.h>

#include <iosfwd>

namespace nestsmith {

std::string to_string(const Kernel& kernel);
std::string to_string(const Block& block);
std::string to_string(const Expr& expr);
// The shortest literal that reads back as this value.
std::string to_string(Type type, Scalar value);
// "A[i, j + 1]", or "A" for a scalar.
std::string cell_text(Name buffer, const Exprs& indices);

std::ostream& operator<<(std::ostream& out, const Kernel& kernel);
std::ostream& operator<<(std::ostream& out, const Expr& expr);

}  // namespace nestsmith

template <>
struct fmt::formatter<nestsmith::Name> : fmt::formatter<std::string_view> {
  auto format(nestsmith::Name name, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(name.text(), context);
  }
};

template <>
struct fmt::formatter<nestsmith::Expr> : fmt::formatter<std::string_view> {
  auto format(const nestsmith::Expr& expr, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(to_string(expr), context);
  }
};
