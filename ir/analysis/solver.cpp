#include <nestsmith/ir/analysis/solver.h>

#include <algorithm>

namespace nestsmith {
namespace {

constexpr int conjunction_budget = 2000;
constexpr int cost_of_isl = 50;

// Solves the parts chosen so far, then branches on a choice that the point breaks.
class ChoiceSearch {
 public:
  explicit ChoiceSearch(int variables) : variables_(variables) { chosen_.reserve(8); }

  Solution with(const Formula& part) {
    chosen_.push_back(&part);
    Solution solution = solve_chosen();
    chosen_.pop_back();
    return solution;
  }

 private:
  Solution solve_chosen() {
    if (--budget_ < 0) return {};
    Solution solution = solve_by_elimination(chosen_, variables_);
    if (solution.kind == Solution::Kind::Unknown) {
      budget_ -= cost_of_isl;
      solution = solve_with_isl(chosen_, variables_);
    }
    const std::vector<Formula>* choice = solution.found() ? broken_choice(solution.point) : nullptr;
    if (choice == nullptr) return solution;

    Solution result{Solution::Kind::Empty};
    for (const Formula& alternative : *choice) {
      Solution branch = with(alternative);
      if (branch.found()) return branch;
      if (!branch.empty()) result = {};
    }
    return result;
  }

  // The latest comes first: a query states its question last, and that is what most often has no answer.
  [[nodiscard]] const std::vector<Formula>* broken_choice(std::span<const int64_t> point) const {
    for (auto part = chosen_.rbegin(); part != chosen_.rend(); ++part) {
      for (auto choice = (*part)->choices.rbegin(); choice != (*part)->choices.rend(); ++choice) {
        if (std::ranges::none_of(*choice, [&](const Formula& f) { return f.holds_at(point); })) return &*choice;
      }
    }
    return nullptr;
  }

  int variables_;
  int budget_ = conjunction_budget;
  std::vector<const Formula*> chosen_;
};

bool has_overflowed(const Formula& formula) {
  return std::ranges::any_of(formula.zero, &Affine::overflowed) ||
         std::ranges::any_of(formula.nonnegative, &Affine::overflowed) ||
         std::ranges::any_of(formula.choices,
                             [](const auto& choice) { return std::ranges::any_of(choice, has_overflowed); });
}

}  // namespace

Solution solve(const Formula& formula, int variables) {
  return has_overflowed(formula) ? Solution{} : ChoiceSearch(variables).with(formula);
}

}  // namespace nestsmith
