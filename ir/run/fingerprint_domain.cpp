#include <nestsmith/ir/run/fingerprint_domain.h>

#include <algorithm>
#include <cmath>

namespace nestsmith {
namespace {

using Printed = FingerprintDomain::Value;

// What is hashed, besides operators.
enum class Atom : uint8_t { Input = 200, Unspecified, Literal, Truncation };

template <class What>
constexpr uint64_t kind_of(What what, Type type) {
  return static_cast<uint64_t>(what) << 8U | static_cast<uint64_t>(type);
}

constexpr bool is_extreme(Op op) { return op == Op::Min || op == Op::Max; }

}  // namespace

FingerprintDomain::FingerprintDomain(const FingerprintOptions& options, Decisions* decisions)
    : field_(options.field),
      floats_(options.floats),
      decisions_(decisions),
      negative_zeros_{print_of_real(Type::F32, -0.0), print_of_real(Type::F64, -0.0)},
      ones_{print_of_real(Type::F32, 1), print_of_real(Type::F64, 1)} {}

Printed FingerprintDomain::input(size_t argument, int64_t cell, Type type, Scalar number) const {
  if (decisions_ != nullptr && !is_float(type)) return known(type, number);
  return {field_.hash(kind_of(Atom::Input, type), argument, cell), number, true,
          is_narrow(type) ? type : Type::Bool};
}

Printed FingerprintDomain::unspecified() const {
  return {field_.hash(kind_of(Atom::Unspecified, Type::Bool), 0), {}, true};
}

uint64_t FingerprintDomain::print_of_float(Type type, Scalar number) const {
  return print_of_real(type, type == Type::F32 ? number.as<float>() : number.as<double>());
}

uint64_t FingerprintDomain::print_of_real(Type type, double value) const {
  if (floats_ != Floats::Exact && std::isfinite(value)) return field_.of_real(value);
  if (std::isnan(value)) return field_.hash(kind_of(Atom::Literal, type), 0, 1);
  const uint64_t magnitude = field_.hash(kind_of(Atom::Literal, type), Scalar::of(std::abs(value)).bits);
  return std::signbit(value) ? field_.negate(magnitude) : magnitude;
}

// On a path only floats vary, so whatever else is made of them is a decision.
Printed FingerprintDomain::varying(Type type, uint64_t print, Scalar number) const {
  if (decisions_ == nullptr || is_float(type)) return {print, number, true};
  return known(type, decisions_->try_emplace(print, number).first->second);
}

Printed FingerprintDomain::truncate(const Value& value, Type type) const {
  if (!value.varies) return known(Type::I32, nestsmith::convert(value.number, Type::I32, type));
  if (value.truncated_to == type) return value;
  return {field_.shuffle(kind_of(Atom::Truncation, type), value.print), {}, true, type};
}

Printed FingerprintDomain::convert(const Value& value, Type from, Type to) const {
  const Scalar number = nestsmith::convert(value.number, from, to);
  if (!value.varies) return known(to, number);
  return varying(to, field_.hash(kind_of(Op::Cast, to), static_cast<uint64_t>(from), value.print), number);
}

Printed FingerprintDomain::choose(const Value& condition, const Value& yes, const Value& no) const {
  if (!condition.varies) return condition.number.bits != 0 ? yes : no;
  if (!yes.varies && !no.varies && yes.number == no.number) return yes;
  return {
      field_.add(no.print, field_.multiply(condition.print, field_.subtract(yes.print, no.print))), {}, true};
}

bool FingerprintDomain::is_reordered(Op op, Type type) const {
  return is_float(type) && floats_ != Floats::Exact &&
         (op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Div || op == Op::Fma);
}

// To divide by a power of two is to multiply by its reciprocal, and a pass may turn one into the other.
std::optional<Printed> FingerprintDomain::factor_for(Op op, Type type, const Value& divisor) const {
  if (op != Op::Div || !is_reordered(op, type) || divisor.varies) return std::nullopt;
  const auto number = nestsmith::convert(divisor.number, type, Type::F64).as<double>();
  int exponent = 0;
  if (std::abs(std::frexp(number, &exponent)) != 0.5 || std::abs(exponent) > 120) return std::nullopt;
  return known(type, nestsmith::convert(Scalar::of(1 / number), Type::F64, type));
}

Printed FingerprintDomain::operate(Op op, Type type, const Value& a, const Value& b, const Value& c) const {
  if (op == Op::Select) return choose(a, b, c);
  if (const auto factor = factor_for(op, type, b)) return operate(Op::Mul, type, a, *factor, c);
  if (is_extreme(op) && (is_float(type) || a.print == b.print)) {
    return choose(apply(op == Op::Min ? Op::Lt : Op::Gt, type, a, b, b), a, b);
  }
  const Type result = is_comparison(op) ? Type::Bool : type;
  const bool varies =
      a.varies || b.varies || c.varies || (floats_ == Floats::Reordered && is_reordered(op, type));
  const Scalar number =
      !varies || decisions_ != nullptr ? evaluate(op, type, a.number, b.number, c.number) : Scalar();
  if (!varies) return known(result, number);
  if (is_comparison(op)) return varying(result, comparison(op, type, a.print, b.print), number);
  const uint64_t print = is_float(type) ? float_operation(op, type, a.print, b.print, c.print)
                                        : integer_operation(op, type, a.print, b);
  return {print, number, true};
}

// A reduction folds no constants into its fingerprint, since which of them meet depends on the order.
Printed FingerprintDomain::update(Op op, Type cell_type, Value a, const Value& b) const {
  const Type type = loaded(cell_type);
  if (const auto factor = factor_for(op, type, b)) return update(Op::Mul, cell_type, a, *factor);
  const bool is_reduction =
      is_float(type) ? floats_ != Floats::Exact : op != Op::Div && decisions_ == nullptr;
  if (!is_reduction) return apply(op, type, a, b, b);
  const Scalar number = evaluate(op, type, a.number, b.number);
  if (is_float(type)) {
    // A partial result that nothing updated must leave a constant constant, as the empty loop did.
    const auto is_identity = [&](const Value& operand) {
      const uint64_t anything = unspecified().print;
      return float_operation(op, type, anything, operand.print, 0) == anything;
    };
    if (!a.varies && !b.varies && is_identity(is_extreme(op) ? a : b)) return known(type, number);
    return {float_operation(op, type, a.print, b.print, 0), number, true};
  }
  // The bits that the cell keeps do not depend on those that it dropped earlier.
  if (a.truncated_to == cell_type && !is_extreme(op)) {
    a.print = field_.unshuffle(kind_of(Atom::Truncation, cell_type), a.print);
  }
  return {integer_operation(op, type, a.print, b), number, a.varies || b.varies};
}

uint64_t FingerprintDomain::comparison(Op op, Type type, uint64_t a, uint64_t b) const {
  switch (op) {
    case Op::Eq: return field_.hash(kind_of(op, type), std::min(a, b), std::max(a, b));
    case Op::Ne: return field_.subtract(1, comparison(Op::Eq, type, a, b));
    case Op::Gt: return comparison(Op::Lt, type, b, a);
    case Op::Ge: return comparison(Op::Le, type, b, a);
    default:
      // With a NaN, `a <= b` is not the opposite of `b < a`.
      if (op == Op::Le && !is_float(type)) return field_.subtract(1, comparison(Op::Lt, type, b, a));
      return field_.hash(kind_of(op, type), a, b);
  }
}

uint64_t FingerprintDomain::integer_operation(Op op, Type type, uint64_t a, const Value& b) const {
  const uint64_t kind = kind_of(op, type);
  const unsigned width = type == Type::I64 ? 64 : 32;
  const int64_t largest = type == Type::I64 ? INT64_MAX : INT32_MAX;
  const auto join = [&](int64_t identity) {
    return field_.join(kind, field_.of_integer(identity), a, b.print);
  };
  switch (op) {
    case Op::Add: return field_.add(a, b.print);
    case Op::Sub: return field_.subtract(a, b.print);
    case Op::Mul: return field_.multiply(a, b.print);
    case Op::Neg: return field_.negate(a);
    case Op::Not: return field_.subtract(1, a);
    case Op::BitNot: return field_.negate(field_.add(a, 1));
    case Op::BitAnd: return join(-1);
    case Op::BitOr:
    case Op::BitXor: return join(0);
    case Op::Min: return join(largest);
    case Op::Max: return join(-largest - 1);
    case Op::Div: return b.print == 1 ? a : field_.hash(kind, a, b.print);
    case Op::Shl:
      if (!b.varies) return field_.multiply(a, uint64_t{1} << (b.number.bits % width));
      [[fallthrough]];
    default: return field_.hash(kind, a, b.print);
  }
}

uint64_t FingerprintDomain::float_operation(Op op, Type type, uint64_t a, uint64_t b, uint64_t c) const {
  const uint64_t kind = kind_of(op, type);
  const bool exact = floats_ == Floats::Exact;
  const size_t width = type == Type::F32 ? 0 : 1;
  const auto commuting = [&](uint64_t unit) {
    return a == unit ? b : b == unit ? a : field_.hash(kind, std::min(a, b), std::max(a, b));
  };
  switch (op) {
    case Op::Neg: return field_.negate(a);
    case Op::Add: return exact ? commuting(negative_zeros_[width]) : field_.add(a, b);
    case Op::Sub: return float_operation(Op::Add, type, a, field_.negate(b), 0);
    case Op::Mul: return exact ? commuting(ones_[width]) : field_.multiply(a, b);
    case Op::Fma:
      return exact ? field_.hash(kind, std::min(a, b), std::max(a, b), c)
                   : field_.add(field_.multiply(a, b), c);
    case Op::Min: return field_.join(kind, print_of_real(type, INFINITY), a, b);
    case Op::Max: return field_.join(kind, print_of_real(type, -INFINITY), a, b);
    case Op::Div:
      if (b == ones_[width]) return a;
      // A hash stands for the reciprocal, which would cost far more.
      return exact ? field_.hash(kind, a, b) : field_.multiply(a, field_.hash(kind, b));
    default: return field_.hash(kind, a, b);
  }
}

}  // namespace nestsmith
