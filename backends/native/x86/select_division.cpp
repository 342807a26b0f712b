// Selection of integer division, which rounds down and gives 0 for a zero divisor.

#include <nestsmith/backends/native/x86/selector.h>

namespace nestsmith::native {

Reg Selector::divide(Op op, Shape shape, Reg a, Reg b, bool non_negative) {
  const auto finish = [&](Reg quotient) {
    return op == Op::Div ? quotient : apply(Op::Sub, shape, a, apply(Op::Mul, shape, quotient, b));
  };
  const bool has_instruction = !shape.vector || shape.type == Type::I32;
  const std::optional<int64_t> divisor =
      reduces_division_ || !has_instruction ? constant_in(b) : std::nullopt;
  if (!divisor && !shape.vector) return divide_scalars(op, shape, a, b);
  if (!divisor) {
    const Reg result = finish(quotient_of_lanes(a, b));
    return select(shape, compare(Op::Eq, shape, b, integer(shape, 0)), b, result);
  }
  if (*divisor == 0) return b;
  const auto bits = static_cast<uint64_t>(*divisor);
  if (op == Op::Mod && *divisor > 0 && std::has_single_bit(bits))
    return by_constant(Op::BitAnd, shape, a, *divisor - 1);
  const uint64_t magnitude = *divisor < 0 ? 0 - bits : bits;
  const Reg quotient = quotient_by_magnitude(shape, a, magnitude, non_negative);
  if (*divisor > 0) return finish(quotient);
  // floor(a / -m) is -ceil(a / m).
  const Reg multiple = by_constant(Op::Mul, shape, quotient, static_cast<int64_t>(magnitude));
  const Reg if_exact = apply(Op::Neg, shape, quotient);
  const Reg otherwise = apply(Op::BitNot, shape, quotient);
  return finish(select(shape, compare(Op::Eq, shape, multiple, a), if_exact, otherwise));
}

// Granlund and Montgomery's method. For negative a, floor(a / d) is ~(~a / d), so the dividend has a spare
// bit, and the multiplier fits in a word.
Reg Selector::quotient_by_magnitude(Shape shape, Reg a, uint64_t divisor, bool non_negative) {
  if (divisor == 1) return a;
  const int log = std::bit_width(divisor - 1);
  if (std::has_single_bit(divisor)) return by_constant(Op::Shr, shape, a, log);
  const auto multiplier = static_cast<uint64_t>((__uint128_t{1} << (shape.bits() - 1 + log)) / divisor + 1);
  const auto quotient = [&](Reg x) {
    return by_constant(Op::UShr, shape, multiply_high(shape, x, multiplier), log - 1);
  };
  if (non_negative) return quotient(a);
  const Reg sign = by_constant(Op::Shr, shape, a, shape.bits() - 1);
  return apply(Op::BitXor, shape, quotient(apply(Op::BitXor, shape, a, sign)), sign);
}

// The upper word of an unsigned product.
Reg Selector::multiply_high(Shape shape, Reg a, uint64_t b) {
  if (!shape.vector) {
    Inst inst = make(Opcode::MultiplyHigh, shape, a, constant(shape, {b}));
    inst.clobbers = ClobbersRaxRdx;
    return builder_.value(inst);
  }
  const Shape pairs{Type::I64, true};
  constexpr uint64_t low_word = 0xffffffff;
  const auto product = [&](Reg x, uint64_t y) {
    return emit(Opcode::vpmuludq, pairs, x, constant(pairs, {y}));
  };
  const auto upper = [&](Reg x) { return by_constant(Op::UShr, pairs, x, 32); };
  const auto masked = [&](Reg x, uint64_t mask) {
    return apply(Op::BitAnd, pairs, x, constant(pairs, {mask}));
  };
  const auto sum = [&](Reg x, Reg y) { return apply(Op::Add, pairs, x, y); };
  const Reg a_high = upper(a);
  const Reg low_carry = upper(product(a, b & low_word));
  const Reg high_by_low = product(a_high, b & low_word);
  if (shape.type == Type::I32) return apply(Op::BitOr, pairs, low_carry, masked(high_by_low, ~low_word));
  const Reg middle = sum(high_by_low, low_carry);
  const Reg low_by_high = product(a, b >> 32U);
  const Reg middle_carry = upper(sum(low_by_high, masked(middle, low_word)));
  const Reg carries = sum(upper(middle), middle_carry);
  return sum(product(a_high, b >> 32U), carries);
}

Reg Selector::divide_truncating(Op op, Shape shape, Reg a, Reg b) {
  Inst division = make(op == Op::Div ? Opcode::DivideTruncating : Opcode::Remainder, shape, a, b);
  division.clobbers = ClobbersRaxRdx;
  return builder_.value(division);
}

Reg Selector::divide_naturals(Op op, Shape shape, Reg a, Reg b) {
  const Reuse usual = builder_.set_reuse({});
  const Reg result = divide_truncating(op, shape, a, b);
  builder_.set_reuse(usual);
  return result;
}

// The processor traps on divisors of 0 and -1. They divide as 1 here, and their quotient is a * b.
Reg Selector::divide_scalars(Op op, Shape shape, Reg a, Reg b) {
  const Reg next = by_constant(Op::Add, shape, b, 1);
  const Reg traps = builder_.value(test(Kind::Pure, Cond::Below, shape.type, next, integer(shape, 2)));
  const Reg divisor = select(shape, traps, integer(shape, 1), b);
  const Reg truncated = divide_truncating(op, shape, a, divisor);
  const Reg rest =
      op == Op::Div ? apply(Op::Sub, shape, a, apply(Op::Mul, shape, truncated, divisor)) : truncated;
  const Reg signs_differ =
      by_constant(Op::Shr, shape, apply(Op::BitXor, shape, a, divisor), shape.bits() - 1);
  const Reg correction = op == Op::Div ? signs_differ : apply(Op::BitAnd, shape, signs_differ, divisor);
  const Reg exact = compare(Op::Eq, shape, rest, integer(shape, 0));
  const Reg floored = select(shape, exact, truncated, apply(Op::Add, shape, truncated, correction));
  return op == Op::Div ? select(shape, traps, apply(Op::Mul, shape, a, b), floored) : floored;
}

// In doubles, which are precise enough that no quotient of i32s rounds to a whole number that it is not.
// The one quotient that overflows converts to the lowest i32, which is also what it wraps to.
Reg Selector::quotient_of_lanes(Reg a, Reg b) {
  const Shape words{Type::I32, true};
  const Shape doubles{Type::F64, true};
  const auto half = [&](Reg x, Reg y) {
    const Reg dividend = convert(words, Type::F64, x);
    const Reg quotient = apply(Op::Div, doubles, dividend, convert(words, Type::F64, y));
    return truncate_float(doubles, Type::I32, apply(Op::Floor, doubles, quotient));
  };
  const Reg lower = half(a, b);
  const Reg a_upper = upper_half(a);
  return join_halves(lower, half(a_upper, upper_half(b)));
}

}  // namespace nestsmith::native
