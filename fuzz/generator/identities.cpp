// Expressions that look like the left side of an algebraic rule. About half the time the rule is false: for a
// zero's sign or a NaN, where a sum wraps, or because a constant is off by one.

#include <nestsmith/fuzz/generator/generator.h>

namespace nestsmith::generator {
namespace {

Op draw_binary(Dice at, Type type) {
  using enum Op;
  if (is_float(type)) return at.pick({Add, Add, Sub, Sub, Mul, Mul, Div, Div, Min, Max});
  return at.pick({Add, Sub, Mul, Div, Mod, Min, Max, BitAnd, BitOr, BitXor, Shl, Shr, UShr});
}

// The operator that seems to undo it.
Op opposite_of(Op op, Dice at, Type type) {
  switch (op) {
    case Op::Add: return Op::Sub;
    case Op::Sub: return Op::Add;
    case Op::Mul: return is_float(type) ? Op::Div : at.pick({Op::Div, Op::Mod});
    case Op::Div: return Op::Mul;
    case Op::Min: return Op::Max;
    case Op::Max: return Op::Min;
    case Op::BitAnd: return Op::BitOr;
    case Op::BitOr: return Op::BitAnd;
    case Op::Shl: return at.pick({Op::Shr, Op::UShr});
    case Op::Shr:
    case Op::UShr: return Op::Shl;
    default: return op;
  }
}

Op draw_unary(Dice at, Type type) {
  return at.pick({Op::Neg, Op::Abs, is_float(type) ? Op::Floor : Op::BitNot});
}

Expr in_either_order(Dice at, Op op, const Expr& a, const Expr& b) {
  return at["swapped"].percent(30) ? operation(op, {b, a}) : operation(op, {a, b});
}

// A comparison that seems to be decided, or to have a simpler opposite.
Expr doubtful_test(Generator& g, Dice at, const Expr& x, const Expr& y) {
  const Type type = x.type();
  const Op op = draw_comparison(at["comparison"]);
  const Expr special = draw_special_literal(at["special"], g, type);
  switch (at["test"].below(6)) {
    case 0: return operation(op, {x, x});
    case 1: return in_either_order(at, op, x + g.literal(at["step"], type), x);
    case 2: return in_either_order(at, op, operation(Op::Abs, {x}), special);
    case 3: return operation(Op::Not, {operation(op, {x, y})});
    case 4: {
      // Interval arithmetic decides it, or just fails to.
      const int64_t limit = at["limit"].pick({2, 3, 4, 7, 8, -3, 127, 255, 256});
      const Expr bounded =
          operation(draw_binary(at["bound"], type), {x, number(static_cast<double>(limit), type)});
      const int64_t edge = at["at zero"].percent(40) ? 0 : limit;
      return in_either_order(at, op, bounded,
                             number(static_cast<double>(edge + at["nudge"].between(-1, 1)), type));
    }
    default: return operation(op, {x - y, special});
  }
}

}  // namespace

Expr Generator::perhaps_extreme(Dice at, uint64_t percent, const Expr& x) {
  if (!at["extreme"].percent(percent) || !may(Feature::EdgeValues)) return x;
  const Type type = x.type();
  // Each end of the type, 0 and -1.
  if (!is_float(type)) return operation(Op::Shl, {x, integer(8 * bytes_of(type) - 1, type)}) - x / 2 % 2;
  // Both zeros, and from the quotient both infinities and NaN too.
  const Expr whole = cast(type, cast(Type::I32, x * 2));
  if (at["product"].percent(40)) return whole * x;
  return whole / cast(type, cast(Type::I32, x * 64) % 3 - 1);
}

Expr Generator::near_identity(Dice at, const Expr& x) {
  const Type type = x.type();
  const Op op = draw_binary(at["op"], type);
  const auto other = [&] { return leaf(at["other"], type); };
  switch (at["form"].below(14)) {
    case 0:
    case 1:
      return in_either_order(at, op, x,
                             number(op == Op::Mul || op == Op::Div ? at["unit"].pick({0, 1, -1}) : 0, type));
    case 2:
    case 3:
    case 4: return in_either_order(at, op, x, draw_special_literal(at["special"], *this, type));
    case 5: return operation(op, {x, x});
    case 6:
    case 7: {
      const Op outer = at["same op"].percent(70) ? op : draw_binary(at["outer"], type);
      const Expr inner = in_either_order(at["inner"], op, x, literal(at["first"], type));
      return in_either_order(at, outer, inner, literal(at["second"], type));
    }
    case 8: {
      const Expr y = at["literal"].percent(60) ? literal(at["first"], type) : other();
      return operation(opposite_of(op, at["opposite"], type), {operation(op, {x, y}), y});
    }
    case 9: {
      const Expr inner = at["binary"].percent(35) ? operation(op, {x, other()})
                                                  : operation(draw_unary(at["inner"], type), {x});
      return operation(draw_unary(at["outer"], type), {inner});
    }
    case 10: return cast(type, cast(at["via"].pick({Type::I32, Type::I64, Type::F32, Type::F64}), x));
    case 11: {
      const Expr y = other();
      const Expr test = operation(draw_comparison(at["comparison"]), {x, y});
      return may(Feature::Selects) ? select(test, at["equal arms"].percent(15) ? y : x, y) : cast(type, test);
    }
    default: return cast(type, doubtful_test(*this, at, x, other()));
  }
}

// Division, modulo, min and max of loop variables, with constants near those at which they would go away.
Index Generator::divided_or_clamped(Dice at) {
  Index inner =
      at["innermost"].percent(60) && !place.loops.empty() ? place.loops.back() : any_loop(at["inner"]);
  const Index outer = any_loop(at["outer"]);
  const int64_t nudge = at["nudge"].pick({-1, 0, 0, 0, 1});
  // At least 1, and about the number of values that `inner` takes.
  const Index extent = exactly(above(inner.hi + (1 + nudge), {1}));
  const bool by_extent = extent.hi.is_constant() && extent.hi.least > 1 && at["by extent"].percent(35);
  const int64_t d = by_extent ? extent.hi.least : at["divisor"].pick({2, 3, 4, 4, 6, 8});
  const int64_t e = at["second divisor"].between(2, 4);

  Index x = inner * at["factor"].pick<int64_t>({1, 1, 1, 1, 1, -1, 2, 3, d, d + 1});
  if (outer.expr != inner.expr)
    x = x + outer * at["outer factor"].pick<int64_t>({0, 0, 1, d, d, 2 * d, -d, d - 1, 2});
  x = x + at["offset"].pick<int64_t>({0, 0, 0, 1, -1, 2, d - 1, d, -d, -d - 1, 2 * d + 1});

  const bool divides = at["divides"].percent(50);
  const auto cut = [&](const Index& dividend, const auto& divisor) {
    return divides ? dividend / divisor : dividend % divisor;
  };
  if (at["clamps"].percent(20) && may(Feature::Clamps)) {
    const Index capped = at_most(x, at["by loop"].percent(30) ? outer + nudge : exactly(x.hi + nudge));
    const Index floored =
        at_least(at["both"].percent(50) ? capped : x, exactly(x.lo + at["floor"].between(-1, 1)));
    return at["side"].percent(40) ? capped : floored;
  }
  if (!may(Feature::DivMod)) return inner;
  switch (at["form"].below(17)) {
    case 0:
    case 1:
    case 2: {
      // The dividend just reaches the divisor, or just fails to.
      const Index dividend = at["bare"].percent(60) ? inner + at["shift"].pick({0, 1, 1, 2}) : x;
      return cut(dividend, exactly(above(dividend.hi + at["margin"].pick({0, 0, 1, 1, -1}), {1})));
    }
    case 3:
    case 4: return cut(x, d);
    case 5: return cut(x, -d);
    case 6:
    case 7: return cut(x % (d * e + nudge), d);
    case 8:
    case 9: return cut(x / d + at["between"].pick({0, 0, 0, 1, -1}), at["negative"].percent(15) ? -e : e);
    case 10: return cut(x % d * e + nudge, d);
    case 11:
    case 12:
      return x / d * (d + at["scale"].pick({0, 0, 0, 1})) +
             (x + at["shift"].pick({0, 0, 0, 1})) % (d + std::abs(nudge));
    case 13: return cut(x / e * e + outer % e, d);
    case 14: return cut(inner + at["shift"].pick({0, 0, 1, -1}), extent);
    default: {
      const bool is_bounded = outer.lo.is_constant() && outer.hi.is_constant() && outer.lo.least >= 0;
      return cut((is_bounded ? outer * extent : extent * e) + inner, extent);
    }
  }
}

// A second operation asks for the range of the first, and goes wrong if that is one too narrow.
Index Generator::index_identity(Dice at) {
  Index index = divided_or_clamped(at);
  if (!at["bounded"].percent(40) || !may(Feature::Clamps)) return index;
  const int64_t margin = at["inset"].pick({0, 1, 1, 2});
  return at["from below"].percent(60) ? at_least(index, exactly(index.lo + margin))
                                      : at_most(index, exactly(index.hi + -margin));
}

}  // namespace nestsmith::generator
