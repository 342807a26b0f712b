#include <nestsmith/ir/analysis/interval.h>
#include <nestsmith/ir/arithmetic.h>

#include <algorithm>

namespace nestsmith {
namespace {

using Wide = __int128_t;

template <class T>
constexpr Interval all_values{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

std::optional<Interval> fitting(Type type, std::initializer_list<Wide> extremes) {
  const auto [lo, hi] = std::minmax(extremes);
  const Interval room = Interval::of(type);
  if (lo < room.lo || hi > room.hi) return std::nullopt;
  return Interval{static_cast<int64_t>(lo), static_cast<int64_t>(hi)};
}

Interval truth(bool always, bool never) { return {always ? 1 : 0, never && !always ? 0 : 1}; }

Interval equality(Interval a, Interval b) {
  return truth(a.is_point() && a == b, a.hi < b.lo || b.hi < a.lo);
}

std::optional<Interval> quotient(Type type, Interval a, Interval b) {
  if (b.lo > 0) {
    return fitting(
        type, {floor_div(a.lo, b.lo), floor_div(a.lo, b.hi), floor_div(a.hi, b.lo), floor_div(a.hi, b.hi)});
  }
  if (b.lo == 0) return fitting(type, {a.lo, a.hi, 0});
  return fitting(type, {a.lo, a.hi, -Wide{a.lo}, -Wide{a.hi}});
}

Interval remainder(Interval a, Interval b) {
  if (b.lo > 0 && a.lo >= 0 && a.hi < b.lo) return a;
  const int64_t hi = b.hi > 0 ? b.hi - 1 : 0;
  return {b.lo < 0 ? b.lo + 1 : 0, a.lo >= 0 && b.lo >= 0 ? std::min(hi, a.hi) : hi};
}

std::optional<Interval> shifted(Op op, Type type, Interval a, Interval count) {
  const int width = 8 * bytes_of(type);
  if (!count.within({0, width - 1})) count = {0, width - 1};
  if (op == Op::Shl) {
    const Wide least = Wide{1} << count.lo;
    const Wide most = Wide{1} << count.hi;
    return fitting(type, {a.lo * least, a.lo * most, a.hi * least, a.hi * most});
  }
  if (op == Op::Shr || a.lo >= 0) {
    return fitting(type, {a.lo >> count.lo, a.lo >> count.hi, a.hi >> count.lo, a.hi >> count.hi});
  }
  return fitting(type, {0, ((Wide{1} << width) - 1) >> count.lo});
}

Interval bitwise(Op op, Type type, Interval a, Interval b) {
  if (op == Op::BitAnd && (a.lo >= 0 || b.lo >= 0)) {
    return {0, a.lo < 0 ? b.hi : b.lo < 0 ? a.hi : std::min(a.hi, b.hi)};
  }
  if (a.lo < 0 || b.lo < 0 || a.hi < 0 || b.hi < 0) return Interval::of(type);
  return {0, static_cast<int64_t>((uint64_t{1} << std::bit_width(static_cast<uint64_t>(a.hi | b.hi))) - 1)};
}

}  // namespace

Interval Interval::of(Type type) {
  switch (type) {
    case Type::Bool: return {0, 1};
    case Type::I8: return all_values<int8_t>;
    case Type::U8: return all_values<uint8_t>;
    case Type::I16: return all_values<int16_t>;
    case Type::U16: return all_values<uint16_t>;
    case Type::I32: return all_values<int32_t>;
    default: return {};
  }
}

IntervalSum& IntervalSum::add(int64_t factor, Interval x) {
  overflowed_ |= __builtin_add_overflow(lo_, Wide{factor} * (factor < 0 ? x.hi : x.lo), &lo_);
  overflowed_ |= __builtin_add_overflow(hi_, Wide{factor} * (factor < 0 ? x.lo : x.hi), &hi_);
  return *this;
}

std::optional<Interval> IntervalSum::result(Type type) const {
  return overflowed_ ? std::nullopt : fitting(type, {lo_, hi_});
}

std::optional<Interval> interval_of(Op op, Type type, Interval a, Interval b) {
  switch (op) {
    case Op::Add: return IntervalSum(0).add(1, a).add(1, b).result(type);
    case Op::Sub: return IntervalSum(0).add(1, a).add(-1, b).result(type);
    case Op::Neg: return IntervalSum(0).add(-1, a).result(type);
    case Op::BitNot: return IntervalSum(-1).add(-1, a).result(type);
    case Op::Mul:
      return fitting(type, {Wide{a.lo} * b.lo, Wide{a.lo} * b.hi, Wide{a.hi} * b.lo, Wide{a.hi} * b.hi});
    case Op::Div: return quotient(type, a, b);
    case Op::Mod: return remainder(a, b);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return shifted(op, type, a, b);
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor: return bitwise(op, type, a, b);
    case Op::And:
    case Op::Min: return Interval{std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
    case Op::Or:
    case Op::Max: return Interval{std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
    case Op::Abs: {
      const Wide nearest = a.lo > 0 ? Wide{a.lo} : -Wide{std::min<int64_t>(a.hi, 0)};
      return fitting(type, {nearest, std::max<Wide>(a.hi, -Wide{a.lo})});
    }
    case Op::Select: return Interval{std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
    case Op::Cast: return fitting(type, {a.lo, a.hi});
    case Op::Not: return Interval{1 - a.hi, 1 - a.lo};
    case Op::Eq: return equality(a, b);
    case Op::Ne: return interval_of(Op::Not, type, equality(a, b), {});
    case Op::Lt: return truth(a.hi < b.lo, a.lo >= b.hi);
    case Op::Le: return truth(a.hi <= b.lo, a.lo > b.hi);
    case Op::Gt: return interval_of(Op::Lt, type, b, a);
    case Op::Ge: return interval_of(Op::Le, type, b, a);
    default: return std::nullopt;
  }
}

}  // namespace nestsmith
