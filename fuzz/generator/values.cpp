// Random values.
//
// A NaN, an infinity or a zero that spreads hides faults, so operands are kept in their operator's domain
// unless the kernel favours edge values.

#include <nestsmith/fuzz/generator/generator.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::generator {
namespace {

Expr magnitude_plus(const Expr& x, double least) { return operation(Op::Abs, {x}) + number(least, x.type()); }

bool is_shift(Op op) { return op == Op::Shl || op == Op::Shr || op == Op::UShr; }

Op family_member(Dice family, Dice at, Type type) {
  using enum Op;
  const bool floats = is_float(type);
  switch (family.below(6)) {
    case 0: return at.pick({Add, Sub, Sub, Neg});
    case 1: return floats ? at.pick({Mul, Add, Sub, Fma, Neg}) : at.pick({Mul, Mul, Shl, Add});
    case 2: return floats ? at.pick({Div, Div, Mul, Sqrt}) : at.pick({Div, Mod, Div, Mod, Mul});
    case 3: return at.pick({Min, Max, Min, Max, Abs, Neg});
    case 4:
      return floats ? at.pick({Floor, Abs, Neg, Cast})
                    : at.pick({BitAnd, BitOr, BitXor, BitNot, Shl, Shr, UShr});
    default: return at["converts"].percent(50) ? Cast : draw_comparison(at);
  }
}

// The same value, or one that a careless comparison would take for it.
Expr lookalike(Dice at, const Expr& value) {
  const auto* apply = value.as<Apply>();
  if (apply == nullptr || apply->args.size() != 2 || at["same"].percent(55)) return value;
  if (at["swapped"].percent(50)) return operation(apply->op, {apply->args[1], apply->args[0]});
  if (is_shift(apply->op)) return operation(at.pick({Op::Shl, Op::Shr, Op::UShr}), apply->args);
  return operation(at.pick({Op::Add, Op::Sub, Op::Mul, Op::Min, Op::Max}), apply->args);
}

}  // namespace

Expr Generator::value(Dice at, Type type, int depth) {
  if (depth <= 0 || at["stops"].percent(10)) return leaf(at, type);
  if (!sometimes(at, Feature::Selects, 15)) return decorated_value(at, type, depth - 1);
  const Dice own = at["select"];
  const Expr other =
      own["literal"].percent(40) ? literal(own["other"], type) : value(own["other"], type, depth - 1);
  const Excursion narrowed(*this);
  const bool narrows = !place.loops.empty() && own["narrows"].percent(40);
  const Expr test = narrows ? narrowing_condition(own["test"]) : condition(own["test"], depth - 1);
  const Expr chosen = decorated_value(at, type, depth - 1);
  return own["negated"].percent(25) ? select(negation(test), other, chosen) : select(test, chosen, other);
}

// Each feature wraps the plain value, which so stays when the feature is off.
Expr Generator::decorated_value(Dice at, Type type, int depth) {
  Expr result = plain_value(at, type, depth);
  if (sometimes(at, Feature::Identities, 12)) result = near_identity(at["identity"], result);
  if (sometimes(at, Feature::Repeats, 15)) {
    const Dice own = at["repeat"];
    result = stirred(combined(own, result, leaf(own["leaf"], type)), lookalike(own, result));
  }
  if (type != Type::I64 && sometimes(at, Feature::Constants, 15)) {
    const Dice own = at["constant"];
    const Expr known =
        applied(own["operation"], draw_any_operator(own["op"], type), literal(own["first"], type), -1);
    result = combined(own, result, known);
  }
  if (!place.in_function && sometimes(at, Feature::Functions, 25)) result = function_call(at["call"], result);
  return result;
}

Expr Generator::plain_value(Dice at, Type type, int depth) {
  const Expr x = value(at["first"], type, depth);
  if (is_float(type) && data_.relaxed && at["contractible"].percent(25)) {
    const Expr product = x * leaf(at["factor"], type);
    const Expr term = leaf(at["term"], type);
    return operation(at["sign"].pick({Op::Add, Op::Add, Op::Sub}),
                     at["swapped"].percent(50) ? Exprs{term, product} : Exprs{product, term});
  }
  return applied(at["operation"], draw_operator(at["op"], type), x, depth);
}

Op Generator::draw_operator(Dice at, Type type) {
  using enum Op;
  if (is_float(type) && sometimes(at, Feature::LibraryMath, 15))
    return at.pick({Exp, Log, Pow, Sin, Cos, Tanh});
  if (sometimes(at, Feature::OperatorFamilies, 80)) return family_member(dice_["family"], at, type);
  if (at["any"].percent(40)) return draw_any_operator(at, type);
  return at.pick({Add, Add, Add, Add, Sub, Sub, Mul, Mul, Mul, Min, Max});
}

Expr Generator::leaf(Dice at, Type type) {
  if (place.hazard.expr && at["hazard"].percent(50)) return converted(at, type, hazardous_load());
  const auto has_value = [](const Local& local) { return static_cast<bool>(local.value); };
  if (const Local* local = choose_local(at["local"], place.in_function ? 100 : 25, has_value)) {
    const bool reads_target = place.target != nullptr && mentions(local->value, place.target->name);
    if (!reads_target || may(Feature::InPlace)) return converted(at, type, local->value);
  }
  if (!place.loops.empty() && at["index"].percent(7)) {
    const Index index = any_index(at["which"]);
    const Expr counted = at["varied"].percent(20) ? varied(at["variation"], index).expr : index.expr;
    // By way of i32, arithmetic on it may wrap even inside a condition.
    return cast(type, type == Type::I64 ? cast(Type::I32, counted) : counted);
  }
  return converted(at, type, cell_of(at["cell"], array_to_read(at["array"])).read());
}

// At a negative depth, the other operands are literals.
Expr Generator::applied(Dice at, Op op, const Expr& x, int depth) {
  const Type type = x.type();
  if (is_library_function(op)) return library_call(at, op, x);
  switch (op) {
    case Op::Cast: {
      const Type other = at["via"].pick({Type::I32, Type::I64, Type::F32, Type::F64});
      return cast(type, converted(at, other, x));
    }
    case Op::Floor: return operation(op, {x * real(4, type)});
    case Op::Sqrt:
      return operation(op, {sometimes(at, Feature::EdgeValues, 20) ? x : operation(Op::Abs, {x})});
    case Op::Fma:
      return operation(op, {x, second_operand(at["factor"], op, type, std::min(depth, 0)),
                            second_operand(at["term"], op, type, std::min(depth, 0))});
    default: break;
  }
  if (info(op).arity == 1) return operation(op, {x});
  Expr y = second_operand(at["second"], op, type, depth);
  // With few arrays, equal operands would be common, and would often cancel.
  if (y == x && at["distinct"].percent(80)) y = second_operand(at["second"], op, type, -1);
  const bool swaps = y.as<Const>() != nullptr && at["swapped"].percent(20);
  const Expr result = swaps ? operation(op, {y, x}) : operation(op, {x, y});
  return is_comparison(op) ? x + cast(type, result) : result;
}

Expr Generator::second_operand(Dice at, Op op, Type type, int depth) {
  const bool divides = op == Op::Div || op == Op::Mod;
  if (depth < 0 || at["literal"].percent(divides || is_shift(op) ? 55 : 28)) {
    if (!is_shift(op) || at["any count"].percent(15)) return literal(at["value"], type);
    if (at["at a width"].percent(30))
      return integer(at["count"].pick({8, 16, 32, 32, 32, 64}) + at["nudge"].between(-1, 1), type);
    return integer(at["count"].between(1, at["short"].percent(50) ? 4 : 8 * bytes_of(type) + 2), type);
  }
  Expr y = value(at["value"], type, depth);
  if (is_float(type)) return divides && !sometimes(at, Feature::EdgeValues, 30) ? magnitude_plus(y, 0.5) : y;
  // Small ones include 0 and -1, and leave something of the other operand.
  return (divides || is_shift(op)) && at["small"].percent(65) ? y % 7 - 2 : y;
}

Expr Generator::library_call(Dice at, Op op, const Expr& x) {
  const bool raw = sometimes(at, Feature::EdgeValues, 20);
  if (op == Op::Pow) {
    const Expr exponent = minimum(leaf(at["exponent"], x.type()), real(1.5, x.type()));
    return operation(op, {raw ? x : magnitude_plus(x, 1), exponent});
  }
  if (raw) return operation(op, {x});
  if (op == Op::Exp) return operation(op, {minimum(x, real(2, x.type()))});
  return operation(op, {op == Op::Log ? magnitude_plus(x, 0.5) : x});
}

}  // namespace nestsmith::generator
