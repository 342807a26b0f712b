#include <gtest/gtest.h>
#include <nestsmith/ir/analysis/solver.h>
#include <nestsmith/ir/random.h>
#include <rapidcheck/gtest.h>

namespace nestsmith {
namespace {

constexpr int64_t box = 4;

Affine random_affine(Random& random, int variables) {
  Affine sum = Affine::number(random.between(-12, 12));
  const int64_t largest = random.percent(50) ? 2 : 9;
  for (int v = 0; v < variables; ++v) {
    if (random.percent(70)) sum.add(Affine::variable(v), random.between(-largest, largest));
  }
  return sum;
}

Formula random_formula(Random& random, int variables, int depth) {
  Formula formula;
  for (int64_t n = random.between(1, 5 - depth); n > 0; --n) {
    (random.percent(20) ? formula.zero : formula.nonnegative).push_back(random_affine(random, variables));
  }
  for (int64_t n = depth > 0 ? random.between(0, 2) : 0; n > 0; --n) {
    Formula first = random_formula(random, variables, depth - 1);
    formula.one_of(alternatives(first, random_formula(random, variables, depth - 1)));
  }
  return formula;
}

bool has_point_in_box(const Formula& formula, std::vector<int64_t>& point, size_t next) {
  if (next == point.size()) return formula.holds_at(point);
  for (point[next] = -box; point[next] <= box; ++point[next]) {
    if (has_point_in_box(formula, point, next + 1)) return true;
  }
  return false;
}

RC_GTEST_PROP(Solver, AgreesWithBruteForce, (uint64_t seed)) {
  Random random(seed);
  for (int round = 0; round < 30; ++round) {
    const auto variables = static_cast<int>(random.between(1, 4));
    Formula formula = random_formula(random, variables, static_cast<int>(random.between(0, 2)));
    for (int v = 0; v < variables; ++v) {
      formula.at_most(Affine::number(-box), Affine::variable(v))
          .at_most(Affine::variable(v), Affine::number(box));
    }
    std::vector<int64_t> point(variables);
    const Solution solution = solve(formula, variables);
    RC_ASSERT(solution.empty() == !has_point_in_box(formula, point, 0));
    RC_ASSERT((solution.empty() || (solution.found() && formula.holds_at(solution.point))));
  }
}

RC_GTEST_PROP(Solver, EliminationAgreesWithIslOnUnboundedSystems, (uint64_t seed)) {
  Random random(seed);
  constexpr int rounds = 60;
  int answered = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto variables = static_cast<int>(random.between(1, 6));
    Formula formula = random_formula(random, variables, 0);
    formula.also(random_formula(random, variables, 0));
    const std::array parts = {&std::as_const(formula)};
    const Solution quick = solve_by_elimination(parts, variables);
    const Solution exact = solve_with_isl(parts, variables);
    RC_ASSERT((exact.empty() || (exact.found() && formula.holds_at(exact.point))));
    if (quick.kind == Solution::Kind::Unknown) continue;
    ++answered;
    RC_ASSERT(quick.empty() == exact.empty());
    RC_ASSERT((quick.empty() || formula.holds_at(quick.point)));
  }
  RC_ASSERT(answered > rounds * 3 / 4);
}

TEST(Solver, SeesThatARealPointIsNotEnough) {
  const Affine x = Affine::variable(0);
  const Affine y = Affine::variable(1);
  Formula formula;
  formula.at_most(Affine::number(27), x * 11 + y * 13).at_most(x * 11 + y * 13, Affine::number(45));
  formula.at_most(Affine::number(-10), x * 7 - y * 9).at_most(x * 7 - y * 9, Affine::number(4));
  EXPECT_TRUE(solve(formula, 2).empty());
}

TEST(Solver, DoesNotGuessPastOverflow) {
  const Affine huge = Affine::variable(0) * std::numeric_limits<int64_t>::max();
  EXPECT_EQ(solve(Formula().less(huge * 2, huge * 2), 1).kind, Solution::Kind::Unknown);
}

}  // namespace
}  // namespace nestsmith
