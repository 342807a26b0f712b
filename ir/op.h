#pragma once
// The operators and built-in functions: spelling, precedence and typing, in one table.

#include <nestsmith/ir/type.h>

#include <span>

namespace nestsmith {

// clang-format off
enum class Op : uint8_t {
  Add, Sub, Mul, Div, Mod, BitAnd, BitOr, BitXor, Shl, Shr, UShr,
  Eq, Ne, Lt, Le, Gt, Ge,
  And, Or, Select,  // these three evaluate only the operands that they need
  Neg, Not, BitNot,
  Cast,
  Min, Max, Abs, Floor, Sqrt, Fma, Exp, Log, Pow, Sin, Cos, Tanh,
};
// clang-format on

// The types that an operator takes. Its operands share one type, but for the condition of Select.
enum class Operands : uint8_t { Any, Number, Integer, Bits, Float, Bool };

struct OpInfo {
  Op op;
  std::string_view text;
  int arity;
  int precedence;  // higher binds tighter
  Operands operands;
};

constexpr int select_precedence = 1;
constexpr int unary_precedence = 12;
constexpr int call_precedence = 13;

std::span<const OpInfo> all_ops();
const OpInfo& info(Op op);
bool accepts(Operands operands, Type type);

constexpr bool is_comparison(Op op) { return op >= Op::Eq && op <= Op::Ge; }
constexpr bool is_lazy(Op op) { return op >= Op::And && op <= Op::Select; }
constexpr bool is_builtin_function(Op op) { return op >= Op::Min; }
// Computed by SLEEF.
constexpr bool is_library_function(Op op) { return op >= Op::Exp; }

}  // namespace nestsmith
