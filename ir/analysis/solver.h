#pragma once
// Finds an integer point of a formula, or shows that there is none. Budgets count operations and never time,
// so that verdicts repeat.

#include <nestsmith/ir/analysis/formula.h>

namespace nestsmith {

struct Solution {
  enum class Kind : uint8_t { Empty, Found, Unknown };

  Kind kind = Kind::Unknown;
  std::vector<int64_t> point;  // near zero where there is a choice

  [[nodiscard]] bool empty() const { return kind == Kind::Empty; }
  [[nodiscard]] bool found() const { return kind == Kind::Found; }
};

// The equalities and inequalities of some formulas, without their choices.
using Conjunction = std::span<const Formula* const>;

// On machine words. Quick, and right whenever it does not say Unknown.
Solution solve_by_elimination(Conjunction parts, int variables);

// Exact, and a hundred times slower.
Solution solve_with_isl(Conjunction parts, int variables);

// Branches on choices, and asks isl only what elimination leaves open.
Solution solve(const Formula& formula, int variables);

}  // namespace nestsmith
