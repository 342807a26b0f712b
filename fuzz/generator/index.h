#pragma once
// Integer expressions that carry bounds which hold at every size. With them the generator keeps subscripts in
// range by construction, and owes nothing to the analyses that its kernels are meant to test.

#include <nestsmith/ir/expr.h>

namespace nestsmith::generator {

constexpr size_t max_sizes = 3;

// `least`, plus a multiple of how far each size lies above its lowest allowed value. No such distance is
// negative, so bounds compare coefficient by coefficient.
struct Bound {
  int64_t least = 0;
  std::array<int64_t, max_sizes> slopes{};

  [[nodiscard]] bool is_constant() const { return slopes == decltype(slopes){}; }
  bool operator==(const Bound&) const = default;
};

Bound operator+(const Bound& a, const Bound& b);
Bound operator+(Bound a, int64_t b);
Bound operator*(const Bound& a, int64_t factor);
// At least as large as both, and at most as large as both.
Bound above(const Bound& a, const Bound& b);
Bound below(const Bound& a, const Bound& b);
inline bool never_negative(const Bound& bound) { return above(bound, {}) == bound; }

// Wherever `expr` is evaluated, lo <= expr <= hi.
struct Index {
  Expr expr;
  Bound lo, hi;
};

using Indices = std::vector<Index>;

Index fixed_index(int64_t value);
Index operator+(const Index& a, const Index& b);
Index operator+(const Index& a, int64_t b);
Index operator*(const Index& a, int64_t factor);
// The divisor is not 0.
Index operator/(const Index& a, int64_t divisor);
Index operator%(const Index& a, int64_t divisor);
// The divisor is at least 1.
Index operator/(const Index& a, const Index& divisor);
Index operator%(const Index& a, const Index& divisor);
// Neither is ever negative, and the bounds of `a` are constant.
Index operator*(const Index& a, const Index& b);
// min(a, limit) and max(a, limit), with the bound that `limit` gives.
Index at_most(const Index& a, const Index& limit);
Index at_least(const Index& a, const Index& limit);

}  // namespace nestsmith::generator
