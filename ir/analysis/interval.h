#pragma once

#include <nestsmith/ir/type.h>

#include <limits>

namespace nestsmith {

// Both ends are included. Empty if hi < lo, as for the variable of a loop that never runs.
struct Interval {
  int64_t lo = std::numeric_limits<int64_t>::min();
  int64_t hi = std::numeric_limits<int64_t>::max();

  // Every value of an integer type, or of bool.
  static Interval of(Type type);

  [[nodiscard]] bool is_point() const { return lo == hi; }
  [[nodiscard]] bool within(Interval outer) const { return lo >= outer.lo && hi <= outer.hi; }
  bool operator==(const Interval&) const = default;
};

}  // namespace nestsmith
