#pragma once
// Literals, operators and conversions, for new kernels and for mutants.

#include <nestsmith/fuzz/generator/swarm.h>
#include <nestsmith/ir/expr.h>

namespace nestsmith::generator {

Type draw_cell_type(Dice at);
Op draw_comparison(Dice at);
// The operator of a compound store.
Op draw_update(Dice at, Type type);
// Any operator that makes a value of this type from others, but for `?:` and library functions. Cast and the
// comparisons count, since their results can be converted back.
Op draw_any_operator(Dice at, Type type);

Expr number(double value, Type type);
Expr draw_literal(Dice at, Swarm& swarm, Type type);
// 0, 1, -1 and the like: what algebraic rules look for.
Expr draw_special_literal(Dice at, Swarm& swarm, Type type);

// A cast that keeps most of the information in a seeded value.
Expr converted(Dice at, Type type, const Expr& from);
// Both operands show in the result, as a rule.
Expr combined(Dice at, const Expr& a, const Expr& b);
// A value in which a change to `old` always shows, however often it is fed back.
Expr stirred(const Expr& old, const Expr& fresh);
// True for about half of all seeded values.
Expr even_test(const Expr& value);
// A right side that, applied many times to one cell, does not soon drive it to zero or infinity.
Expr update_operand(Dice at, Op update, const Expr& x);

}  // namespace nestsmith::generator
