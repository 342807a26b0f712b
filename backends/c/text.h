#pragma once
// C expressions: literals and operators, written plainly wherever ranges show that C gives the language's
// result.

#include <nestsmith/backends/c/prelude.h>
#include <nestsmith/ir/analysis/interval.h>
#include <nestsmith/ir/arithmetic.h>

#include <vector>

namespace nestsmith::c {

// Has no side effect and cannot fail, so it may be written any number of times.
struct Text {
  std::string code;
  Type type = Type::I64;
  Interval range;  // of an integer
  int precedence = call_precedence;
  int depth = 0;               // 0 for a name or a literal
  bool short_literal = false;  // an i64 whose type in C is only int

  // A variable or a cell, which may have any value of its type.
  static Text of(std::string code, Type type, int depth = 0);
};

Text literal(Type type, Scalar value);
inline Text index_literal(int64_t value) { return literal(Type::I64, Scalar::of(value)); }

// `a op b` just as C means it.
Text infix(Op op, const Text& a, const Text& b);
// "(TYPE)value"
Text c_cast(Type type, const Text& value);
Text call_text(std::string_view function, Type result, const std::vector<Text>& args);

// What the language means by each.
Text apply(Prelude& prelude, Op op, const std::vector<Text>& args);
Text convert(Prelude& prelude, Type to, const Text& value);

}  // namespace nestsmith::c
