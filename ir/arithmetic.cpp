#include <nestsmith/ir/evaluate.h>

namespace nestsmith {
namespace {

template <class From>
Scalar convert_number(From value, Type to) {
  if (to == Type::F32) return Scalar::of(static_cast<float>(value));
  if (to == Type::F64) return Scalar::of(static_cast<double>(value));
  if constexpr (std::floating_point<From>) {
    return convert_number<int64_t>(to == Type::I64 ? saturate<int64_t>(value) : saturate<int32_t>(value), to);
  } else {
    switch (to) {
      case Type::Bool: return Scalar::of(value != 0);
      case Type::I8: return Scalar::of(static_cast<int8_t>(value));
      case Type::U8: return Scalar::of(static_cast<uint8_t>(value));
      case Type::I16: return Scalar::of(static_cast<int16_t>(value));
      case Type::U16: return Scalar::of(static_cast<uint16_t>(value));
      case Type::I32: return Scalar::of(static_cast<int32_t>(value));
      default: return Scalar::of(value);
    }
  }
}

}  // namespace

Scalar evaluate(Op op, Type type, Scalar a, Scalar b, Scalar c) {
  return detail::evaluate_inline(op, type, a, b, c);
}

Scalar convert(Scalar value, Type from, Type to) {
  if (from == Type::F32) return convert_number(value.as<float>(), to);
  if (from == Type::F64) return convert_number(value.as<double>(), to);
  return convert_number(value.as<int64_t>(), to);
}

}  // namespace nestsmith
