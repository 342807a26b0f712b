#include <nestsmith/fuzz/generator/operands.h>
#include <nestsmith/ir/stmt.h>

#include <cmath>

namespace nestsmith::generator {
namespace {

int64_t width_of(Type type) { return int64_t{8} * bytes_of(type); }

Expr edge_literal(Dice at, Type type) {
  if (is_float(type)) {
    const bool single = type == Type::F32;
    const double largest = single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    const double subnormal = single ? 0x1p-140 : 0x1p-1060;
    return real(at.pick<double>({0.0, -0.0, -0.0, subnormal, largest, 0x1p31, -0x1p31, 0x1p63, INFINITY,
                                 -INFINITY, NAN, NAN}),
                type);
  }
  const int64_t largest = type == Type::I32 ? INT32_MAX : INT64_MAX;
  return integer(at.pick<int64_t>({0, -1, width_of(type) - 1, width_of(type), width_of(type) + 1, largest,
                                   largest - 1, -largest, -largest - 1, -largest - 1}),
                 type);
}

// Where shifts can replace products, and where immediates and narrow cells run out of bits.
Expr near_power_of_two(Dice at, Type type) {
  const int64_t sign = at["negative"].percent(25) ? -1 : 1;
  if (is_float(type)) {
    const double mantissa = at["mantissa"].pick({1.0, 1.0, 1.0, 1.5, 1.0 + 0x1p-23});
    return real(
        std::ldexp(mantissa * static_cast<double>(sign), static_cast<int>(at["exponent"].between(-4, 5))),
        type);
  }
  const int64_t most = width_of(type) - 2;
  const int64_t exponent = at["small"].percent(55) ? at["exponent"].between(1, 5)
                           : at["boundary"].percent(60)
                               ? std::min(most, at["exponent"].pick<int64_t>({7, 8, 15, 16, 31, 32}))
                               : at["exponent"].between(6, most);
  return integer(sign * (int64_t{1} << exponent) + at["nudge"].pick({-1, 0, 0, 1}), type);
}

}  // namespace

Type draw_cell_type(Dice at) {
  using enum Type;
  return at.pick({I8, U8, I16, U16, I32, I32, I32, I64, I64, F32, F32, F32, F32, F64, F64});
}

Op draw_comparison(Dice at) { return at.pick({Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Eq, Op::Ne}); }

Op draw_update(Dice at, Type type) {
  if (at["sum"].percent(35)) return Op::Add;
  return is_float(type) ? at.pick({Op::Sub, Op::Mul, Op::Div, Op::Min, Op::Max}) : at.pick(update_ops);
}

Op draw_any_operator(Dice at, Type type) {
  using enum Op;
  if (at["compares"].percent(15)) return draw_comparison(at);
  if (is_float(type))
    return at.pick({Add, Sub, Mul, Div, Div, Neg, Cast, Cast, Cast, Min, Max, Abs, Floor, Sqrt, Fma});
  return at.pick({Add, Sub, Mul, Mul, Div,  Div,  Div, Mod,    Mod,  Mod,  BitAnd, BitOr, BitXor,
                  Shl, Shl, Shr, Shr, UShr, UShr, Neg, BitNot, Cast, Cast, Min,    Max,   Abs});
}

Expr number(double value, Type type) {
  return is_float(type) ? real(value, type) : integer(static_cast<int64_t>(value), type);
}

Expr draw_literal(Dice at, Swarm& swarm, Type type) {
  if (swarm.sometimes(at, Feature::EdgeValues, 20)) return edge_literal(at["edge"], type);
  if (swarm.sometimes(at, Feature::PowersOfTwo, 60)) return near_power_of_two(at["power"], type);
  if (is_float(type)) return real(at.pick({0.5, 0.25, 2.0, -1.5, 0.1, 3.0, -0.75, 1.0}), type);
  if (at["large"].percent(10)) {
    const auto dropped = static_cast<unsigned>(at["width"].between(66 - width_of(type), 58));
    return integer(static_cast<int64_t>(at.bits()) >> dropped | 1, type);
  }
  return integer(at.pick({1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16, 255, -1, -3, -7}), type);
}

Expr draw_special_literal(Dice at, Swarm& swarm, Type type) {
  if (at["edge"].percent(25) && swarm.may(Feature::EdgeValues)) return edge_literal(at, type);
  return number(at.pick({0, 0, 0, 1, 1, -1, -1, 2}), type);
}

Expr converted(Dice at, Type type, const Expr& from) {
  // Seeded floats are small, and most would truncate to one of a few integers.
  const bool scale = is_float(from.type()) && !is_float(type) && at["scale"].percent(70);
  return cast(type, scale ? from * real(64, from.type()) : from);
}

Expr combined(Dice at, const Expr& a, const Expr& b) {
  const Op op = at["combiner"].pick({Op::Add, Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Sub, Op::Mul});
  return operation(a == b ? Op::Add : op, {a, cast(a.type(), b)});
}

Expr stirred(const Expr& old, const Expr& fresh) {
  const Type type = fresh.type();
  return cast(type, old) * number(is_float(type) ? 0.5 : 3, type) + fresh;
}

Expr even_test(const Expr& value) {
  const Expr zero = number(0, value.type());
  return is_float(value.type()) ? lt(zero, value)
                                : eq(operation(Op::BitAnd, {value, number(1, value.type())}), zero);
}

Expr update_operand(Dice at, Op update, const Expr& x) {
  const Type type = x.type();
  if (at["raw"].percent(10)) return x;
  if (is_float(type)) {
    if (update != Op::Mul && update != Op::Div) return x;
    return cast(type, even_test(x)) * real(2.125, type) - real(0.875, type);
  }
  const auto one_bit = [&] { return operation(Op::Shl, {integer(1, type), x}); };
  switch (update) {
    case Op::Mul: return operation(Op::BitOr, {x, integer(1, type)});
    case Op::Div: return cast(type, eq(x % 8, integer(0, type))) * 3 - 1;
    case Op::BitAnd: return operation(Op::BitNot, {one_bit()});
    case Op::BitOr: return one_bit();
    default: return x;
  }
}

}  // namespace nestsmith::generator
