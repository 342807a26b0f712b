#pragma once

#include <nestsmith/ir/expr.h>

namespace nestsmith::fuzz {

// As a word, for a group's id.
inline std::string_view word_for(Op op) {
  constexpr auto words = std::to_array<std::string_view>(
      {"add", "sub", "mul", "div", "mod", "bitand", "bitor", "bitxor", "shl", "shr", "ushr",  "eq",
       "ne",  "lt",  "le",  "gt",  "ge",  "and",    "or",    "select", "neg", "not", "bitnot"});
  static_assert(words.size() == static_cast<size_t>(Op::Cast));
  return op < Op::Cast ? words[static_cast<size_t>(op)] : info(op).text;
}

// Of its outermost operation.
inline std::string_view word_for(const Expr& expr) {
  if (const auto* apply = expr.as<Apply>()) return word_for(apply->op);
  constexpr auto kinds = std::to_array<std::string_view>({"literal", "variable", "load", "", "call", "sum"});
  return kinds[expr->kind.index()];
}

// The same, but with one word for operators that share most of their code.
inline std::string_view family_of_operation(const Expr& expr) {
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr) return word_for(expr);
  if (apply->op >= Op::Shl && apply->op <= Op::UShr) return "shift";
  if (apply->op >= Op::BitAnd && apply->op <= Op::BitXor) return "bitwise";
  if (is_comparison(apply->op)) return "comparison";
  return is_library_function(apply->op) ? "library" : word_for(expr);
}

}  // namespace nestsmith::fuzz
