// Selection of casts.

#include <nestsmith/backends/native/x86/selector.h>

namespace nestsmith::native {
namespace {

constexpr int64_t mantissa_bits = 52;
constexpr int64_t exponent_bias = 1023;
constexpr Shape longs{Type::I64, true};
constexpr Shape double_lanes{Type::F64, true};

Scalar float_of(Type type, double value) { return convert(Scalar::of(value), Type::F64, type); }

}  // namespace

Reg Selector::conversion(Opcode opcode, Shape from, Type to, Reg value) {
  Inst inst = make(opcode, from.as(to), value);
  if (!from.vector) {
    inst.bytes = static_cast<uint8_t>(from.lane_bytes());
  } else if (from.lane_bytes() <= bytes_of(to)) {
    inst.bytes = static_cast<uint8_t>(lanes_of(to) * from.lane_bytes());
    inst.traits.reads_memory = true;
  }
  return builder_.value(inst);
}

Reg Selector::convert(Shape from, Type to, Reg value) {
  if (from.type == to) return value;
  if (is_float(from.type) && is_float(to)) {
    const Opcode widen = from.vector ? Opcode::vcvtps2pd : Opcode::vcvtss2sd;
    const Opcode narrow = from.vector ? Opcode::vcvtpd2ps : Opcode::vcvtsd2ss;
    return conversion(to == Type::F64 ? widen : narrow, from, to, value);
  }
  if (is_float(from.type)) return saturate(from, to, value);
  if (is_float(to)) return integer_to_float(from, to, value);
  if (const std::optional<int64_t> literal = constant_in(value)) return integer(from.as(to), *literal);
  const Inst& source = builder_.definition(value);
  if (to == Type::I64 && source.kind == Kind::Load && source.opcode == code_of(Opcode::LoadUnsigned))
    return value;
  if (to == Type::I64)
    return conversion(from.vector ? Opcode::vpmovsxdq : Opcode::SignExtend, from, to, value);
  // An i32 may have anything in the upper half of a general register.
  return from.vector ? conversion(Opcode::Truncate, from, to, value) : value;
}

Reg Selector::wrap_to(Shape shape, Type narrow, Reg value) {
  const int spare_bits = 32 - 8 * bytes_of(narrow);
  if (narrow == Type::U8 || narrow == Type::U16)
    return by_constant(Op::BitAnd, shape, value, ~0U >> spare_bits);
  return by_constant(Op::Shr, shape, by_constant(Op::Shl, shape, value, spare_bits), spare_bits);
}

Reg Selector::integer_to_float(Shape from, Type to, Reg value) {
  if (!from.vector) return conversion(Opcode::IntegerToFloat, from, to, value);
  if (from.type == Type::I32)
    return conversion(to == Type::F32 ? Opcode::vcvtdq2ps : Opcode::vcvtdq2pd, from, to, value);
  if (!wide_) return long_lanes_to_float(to, value);
  return conversion(to == Type::F32 ? Opcode::vcvtqq2ps : Opcode::vcvtqq2pd, from, to, value);
}

// Each half of the integer becomes the mantissa of a double. Taking their exponents away again is exact, so
// only their sum is rounded.
Reg Selector::long_lanes_to_float(Type to, Reg value) {
  if (to == Type::F32) {
    // Rounding twice is harmless if the bits that a double would lose are first folded into the lowest one
    // kept.
    constexpr int64_t lost = 0x7ff;
    constexpr int64_t exact_limit = int64_t{1} << (mantissa_bits + 1);
    const Reg sticky = by_constant(Op::Add, longs, by_constant(Op::BitAnd, longs, value, lost), lost);
    const Reg folded = by_constant(Op::BitAnd, longs, apply(Op::BitOr, longs, value, sticky), ~lost);
    const Reg excess =
        by_constant(Op::UShr, longs, by_constant(Op::Add, longs, value, exact_limit), mantissa_bits + 2);
    const Reg exact = compare(Op::Eq, longs, excess, integer(longs, 0));
    return convert(double_lanes, to, long_lanes_to_float(Type::F64, select(longs, exact, value, folded)));
  }
  const auto marked = [&](Reg word, double offset) {
    return apply(Op::BitXor, longs, word, constant(longs, Scalar::of(offset)));
  };
  const Reg high = marked(by_constant(Op::UShr, longs, value, 32), 0x1p84 + 0x1p63);
  const Reg low = marked(by_constant(Op::BitAnd, longs, value, 0xffffffff), 0x1p52);
  const Reg offsets = constant(double_lanes, Scalar::of(0x1p84 + 0x1p63 + 0x1p52));
  return apply(Op::Add, double_lanes, apply(Op::Sub, double_lanes, high, offsets), low);
}

Reg Selector::saturate(Shape from, Type to, Reg value) {
  if (from.type == Type::F32 && to == Type::I64)
    return saturate(from.as(Type::F64), to, convert(from, Type::F64, value));
  const Reg zero = constant(from, {});
  const Reg number = select(from, compare(Op::Eq, from, value, value), value, zero);
  if (from.type == Type::F64 && to == Type::I32) {
    const Reg highest = constant(from, Scalar::of(double{std::numeric_limits<int32_t>::max()}));
    return truncate_float(from, to, apply(Op::Min, from, number, highest));
  }
  const Shape result = from.as(to);
  const Reg limit = constant(from, float_of(from.type, to == Type::I32 ? 0x1p31 : 0x1p63));
  const Reg too_high = compare(Op::Ge, from, value, limit);
  const Reg truncated = truncate_float(from, to, number);
  return select(result, too_high, constant(result, {~uint64_t{0} >> (65 - result.bits())}), truncated);
}

// What is out of range gives the lowest integer.
Reg Selector::truncate_float(Shape from, Type to, Reg value) {
  if (!from.vector) return conversion(Opcode::FloatToInteger, from, to, value);
  if (to == Type::I32)
    return conversion(from.type == Type::F32 ? Opcode::vcvttps2dq : Opcode::vcvttpd2dq, from, to, value);
  return wide_ ? conversion(Opcode::vcvttpd2qq, from, to, value) : double_lanes_to_long(value);
}

// Shifts the mantissa by the exponent. The processor gives 0 for a count that is negative or too large.
Reg Selector::double_lanes_to_long(Reg value) {
  constexpr int64_t leading_one = int64_t{1} << mantissa_bits;
  const Reg limit = constant(double_lanes, Scalar::of(0x1p63));
  const Reg size = apply(Op::Min, double_lanes, apply(Op::Abs, double_lanes, value), limit);
  const Reg mantissa =
      by_constant(Op::BitOr, longs, by_constant(Op::BitAnd, longs, size, leading_one - 1), leading_one);
  const Reg exponent = by_constant(Op::UShr, longs, size, mantissa_bits);
  const Reg left = by_constant(Op::Sub, longs, exponent, exponent_bias + mantissa_bits);
  const Reg if_large = emit(Opcode::vpsllvq, longs, mantissa, left);
  const Reg if_small = emit(Opcode::vpsrlvq, longs, mantissa, apply(Op::Neg, longs, left));
  const Reg magnitude = apply(Op::BitOr, longs, if_large, if_small);
  const Reg negated = apply(Op::Neg, longs, magnitude);
  return select(longs, compare(Op::Lt, longs, value, integer(longs, 0)), negated, magnitude);
}

}  // namespace nestsmith::native
