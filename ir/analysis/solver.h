#pragma once
// Finds an integer point of a formula, or shows that there is none. Budgets count operations and never time,
// so that verdicts repeat.

#include <nestsmith/ir/analysis/formula.h>

namespace nestsmith {

struct Solution {
  enum class Kind : uint8_t { Empty, Found, Unknown };

  Kind kind = Kind::Unknown;
  std::vector<int64_t> point;  // near zero where there is a choice
  int64_t work = 0;            // rows that elimination made

  [[nodiscard]] bool empty() const { return kind == Kind::Empty; }
  [[nodiscard]] bool found() const { return kind == Kind::Found; }
};

// The equalities and inequalities of some formulas, without their choices.
using Conjunction = std::span<const Formula* const>;

// On machine words. Quick, and right whenever it does not say Unknown.
Solution solve_by_elimination(Conjunction parts, int variables);

// Exact, and a hundred times slower.
Solution solve_with_isl(Conjunction parts, int variables);

enum class Effort : uint8_t {
  Full,      // for a verdict: isl gets what elimination leaves open
  Moderate,  // by elimination alone: for a system that only approximates its question
  Quick,     // for a proof that would only make code tidier
};

// Branches on choices.
Solution solve(const Formula& formula, int variables, Effort effort = Effort::Full);

}  // namespace nestsmith
