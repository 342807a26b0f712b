#pragma once
// What two accesses' subscripts say at a glance. Most pairs need no more, and never reach the solver.

#include <nestsmith/ir/analysis/accesses.h>

namespace nestsmith {

class Distances {
 public:
  // For two accesses to one buffer, in one execution of the region that starts at `region`.
  Distances(const Access& first, const Access& second, const Scope& region);

  [[nodiscard]] bool may_share_a_cell() const { return may_share_; }
  // If they do share one: the loop's index at the second, less its index at the first.
  [[nodiscard]] std::optional<int64_t> along(Name loop) const;

 private:
  struct Known {
    Name loop;
    int64_t distance;
  };

  struct Digit {
    Name loop;
    int64_t factor;
    int64_t reach;  // how far apart the two indices can be
  };

  static std::optional<Digit> digit_for(const Term& term, const Frame& at_a, const Frame& at_b,
                                        int shared_depth);
  void read_digits(std::span<Digit> digits, Interval gap);
  void learn(Name loop, int64_t distance);
  void compare(const Expr& a, const Expr& b, const Frame& at_a, const Frame& at_b, int shared_depth);

  void compare_dividends(const Exprs& a, const Exprs& b, const Frame& at_a, const Frame& at_b,
                         int shared_depth);

  static constexpr size_t capacity = 12;
  std::array<Known, capacity> known_;
  size_t count_ = 0;
  bool may_share_ = true;
};

}  // namespace nestsmith
