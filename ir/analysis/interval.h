#pragma once

#include <nestsmith/ir/op.h>

#include <limits>

namespace nestsmith {

// Both ends are included, and lo <= hi.
struct Interval {
  int64_t lo = std::numeric_limits<int64_t>::min();
  int64_t hi = std::numeric_limits<int64_t>::max();

  // Every value of an integer type, or of bool.
  static Interval of(Type type);

  [[nodiscard]] bool is_point() const { return lo == hi; }
  [[nodiscard]] bool within(Interval outer) const { return lo >= outer.lo && hi <= outer.hi; }
  bool operator==(const Interval&) const = default;
};

// Bounds on factor * x + ... + constant.
class IntervalSum {
 public:
  explicit IntervalSum(int64_t constant) : lo_(constant), hi_(constant) {}
  IntervalSum& add(int64_t factor, Interval x);
  // Nothing if the sum may wrap.
  [[nodiscard]] std::optional<Interval> result(Type type) const;

 private:
  __int128_t lo_, hi_;
  bool overflowed_ = false;
};

// Bounds on an integer or bool operation whose result has that type, or nothing if it may wrap.
// The operands of a Select are its arms.
std::optional<Interval> interval_of(Op op, Type type, Interval a, Interval b);

}  // namespace nestsmith
