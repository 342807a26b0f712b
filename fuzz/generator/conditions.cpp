// Random conditions.

#include <nestsmith/fuzz/generator/generator.h>

namespace nestsmith::generator {

Expr Generator::condition(Dice at, int depth) {
  if (depth > 0 && at["compound"].percent(25)) {
    const Op op =
        at["op"].pick({Op::And, Op::And, Op::And, Op::Or, Op::Or, Op::Or, Op::Not, Op::Not, Op::Ne, Op::Eq});
    if (op == Op::Not) return operation(op, {condition(at["first"], depth - 1)});
    if (place.loops.empty() || (op != Op::And && op != Op::Or) || at["plain"].percent(60)) {
      return operation(op, {condition(at["first"], depth - 1), condition(at["second"], depth - 1)});
    }
    // The second operand may be out of bounds where the first decides.
    const Excursion narrowed(*this);
    const Expr in_range = narrowing_condition(at["first"]);
    return operation(op, {op == Op::And ? in_range : negation(in_range), data_condition(at["second"])});
  }
  if (sometimes(at, Feature::Constants, 6)) return boolean(at["value"].percent(50));
  const auto is_test = [](const Local& local) { return local.value && local.value.type() == Type::Bool; };
  if (const Local* named = choose_local(at["local"], 50, is_test)) return named->value;
  if (!place.loops.empty() && at["on index"].percent(50))
    return index_condition(at["test"], any_index(at["index"]));
  return data_condition(at["test"]);
}

Expr Generator::data_condition(Dice at) {
  const Type type = loaded(draw_type(at));
  const Expr left = leaf(at["left"], type);
  if (!is_float(type) && at["divisible"].percent(30))
    return eq(left % at["divisor"].between(2, 3), integer(0, type));
  const Op op = draw_comparison(at["op"]);
  switch (at["right"].below(8)) {
    // Few seeded values are as large, so the branch is lopsided.
    case 0: return operation(op, {left, number(is_float(type) ? 0.875 : 90, type)});
    case 1: return operation(op, {literal(at["literal"], type), left});
    case 2:
    case 3:
    case 4: return operation(op, {left, number(0, type)});
    default: break;
  }
  const Expr right = leaf(at["leaf"], type);
  return operation(op, {left, right == left ? number(0, type) : right});
}

Expr Generator::index_condition(Dice at, const Index& index) {
  const Op op = draw_comparison(at["op"]);
  const auto compared = [&](const Expr& a, const Expr& b) {
    return at["swapped"].percent(25) ? operation(op, {b, a}) : operation(op, {a, b});
  };
  const int64_t small = at["small"].between(2, 4);
  const int64_t nudge = at["nudge"].between(-1, 1);
  const Expr other = any_index(at["other"]).expr;
  if (sometimes(at, Feature::DivMod, 30)) {
    return compared(at["quotient"].percent(30) ? index.expr / small : index.expr % small, integer(1));
  }
  const int64_t inside = at["inside"].between(1, std::max<int64_t>(1, at_default_sizes(index.hi)));
  switch (at["form"].below(9)) {
    // These two hold always, never, or at just one end of the range.
    case 0: return compared(index.expr, exactly(index.lo + nudge).expr);
    case 1: return compared(index.expr, exactly(index.hi + nudge).expr);
    case 2: return compared(index.expr + nudge, other == index.expr ? integer(inside) : other);
    case 3: return compared(index.expr + other, exactly(index.hi).expr);
    case 4:
      return compared(exactly(at["axis"].pick(axes_)).expr,
                      integer(at["far"].percent(50) ? inside + 1 : small));
    case 5: return compared(index.expr * small, exactly(index.hi).expr);
    case 6: return compared(exactly(index.hi).expr - index.expr * small, integer(nudge));
    default: return compared(index.expr, integer(inside));
  }
}

// Cuts one end off a loop's range, so that what it guards may use subscripts that would be out of bounds
// without it.
Expr Generator::narrowing_condition(Dice at) {
  Index& index = place.loops[at["loop"].below(place.loops.size())];
  const int64_t margin = at["margin"].pick({1, 1, 2});
  const bool cuts_start = at["end"].percent(60);
  Bound& end = cuts_start ? index.lo : index.hi;
  const int64_t inward = cuts_start ? 1 : -1;
  end = end + margin * inward;
  place.hazard = index;
  const Expr last_outside = exactly(end + -inward).expr;
  if (margin == 1 && at["unequal"].percent(20)) return operation(Op::Ne, {index.expr, last_outside});
  if (at["strict"].percent(50)) return operation(cuts_start ? Op::Gt : Op::Lt, {index.expr, last_outside});
  return operation(cuts_start ? Op::Ge : Op::Le, {index.expr, exactly(end).expr});
}

}  // namespace nestsmith::generator
