// Interval arithmetic on bounds that depend on sizes.

#include <nestsmith/fuzz/generator/index.h>

#include <algorithm>

namespace nestsmith::generator {
namespace {

template <class Combine>
Bound pairwise(const Bound& a, const Bound& b, const Combine& combine) {
  Bound result{combine(a.least, b.least)};
  std::ranges::transform(a.slopes, b.slopes, result.slopes.begin(), combine);
  return result;
}

}  // namespace

Bound operator+(const Bound& a, const Bound& b) { return pairwise(a, b, std::plus()); }

Bound operator+(Bound a, int64_t b) {
  a.least += b;
  return a;
}

Bound operator*(const Bound& a, int64_t factor) {
  return pairwise(a, a, [&](int64_t x, int64_t) { return x * factor; });
}

Bound above(const Bound& a, const Bound& b) { return pairwise(a, b, std::ranges::max); }
Bound below(const Bound& a, const Bound& b) { return pairwise(a, b, std::ranges::min); }

Index fixed_index(int64_t value) { return {integer(value), {value}, {value}}; }

Index operator+(const Index& a, const Index& b) { return {a.expr + b.expr, a.lo + b.lo, a.hi + b.hi}; }

Index operator+(const Index& a, int64_t b) { return b == 0 ? a : Index{a.expr + b, a.lo + b, a.hi + b}; }

Index operator*(const Index& a, int64_t factor) {
  Index result{a.expr * factor, a.lo * factor, a.hi * factor};
  if (factor < 0) std::swap(result.lo, result.hi);
  return result;
}

Index operator/(const Index& a, int64_t divisor) {
  if (divisor < 0) {
    const Index same = a * -1 / -divisor;
    return {a.expr / divisor, same.lo, same.hi};
  }
  Index result{a.expr / divisor, {floor_div(a.lo.least, divisor)}, {floor_div(a.hi.least, divisor)}};
  for (size_t size = 0; size < max_sizes; ++size) {
    result.lo.slopes[size] = floor_div(a.lo.slopes[size], divisor);
    result.hi.slopes[size] = -floor_div(-a.hi.slopes[size], divisor);
  }
  return result;
}

Index operator%(const Index& a, int64_t divisor) {
  return {a.expr % divisor, {std::min<int64_t>(divisor + 1, 0)}, {std::max<int64_t>(divisor - 1, 0)}};
}

Index operator/(const Index& a, const Index& divisor) {
  return {a.expr / divisor.expr, below(a.lo, {}), above(a.hi, {})};
}

Index operator%(const Index& a, const Index& divisor) {
  return {a.expr % divisor.expr, {0}, divisor.hi + -1};
}

Index operator*(const Index& a, const Index& b) {
  return {a.expr * b.expr, {0}, b.hi * std::max<int64_t>(a.hi.least, 0)};
}

Index at_most(const Index& a, const Index& limit) {
  return {minimum(a.expr, limit.expr), below(a.lo, limit.lo), limit.hi};
}

Index at_least(const Index& a, const Index& limit) {
  return {maximum(a.expr, limit.expr), limit.lo, above(a.hi, limit.hi)};
}

}  // namespace nestsmith::generator
