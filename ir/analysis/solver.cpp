#include <nestsmith/ir/analysis/claims.h>
#include <nestsmith/ir/analysis/solver.h>
#include <nestsmith/ir/analysis/work_limit.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace nestsmith {
namespace {

// In rows made by elimination, by Effort.
constexpr auto budgets = std::to_array<int64_t>({200000, 15000, 2000});
constexpr int64_t cost_of_isl = 25000;
constexpr int64_t cost_of_a_branch = 20;

// Solves the parts chosen so far, then branches on a choice that the point breaks.
class ChoiceSearch {
 public:
  ChoiceSearch(int variables, Effort effort)
      : variables_(variables), effort_(effort), budget_(budgets[static_cast<size_t>(effort)]) {
    chosen_.reserve(8);
  }

  Solution with(const Formula& part) {
    chosen_.push_back(&part);
    Solution solution = solve_chosen();
    chosen_.pop_back();
    return solution;
  }

 private:
  void spend(int64_t rows) {
    budget_ -= rows;
    WorkLimit::spend(rows);
  }

  Solution solve_chosen() {
    if (budget_ < 0) return {};
    Solution solution = solve_by_elimination(chosen_, variables_);
    spend(cost_of_a_branch + solution.work);
    if (ClaimLog* log = solution.empty() ? ClaimLog::current() : nullptr) {
      Formula& whole = log->empty_systems.emplace_back(ClaimLog::EmptySystem{{}, variables_}).formula;
      for (const Formula* part : chosen_) whole.also({part->zero, part->nonnegative});
    }
    if (solution.kind == Solution::Kind::Unknown && effort_ == Effort::Full) {
      spend(cost_of_isl);
      solution = solve_with_isl(chosen_, variables_);
    }
    const std::vector<Formula>* choice = solution.found() ? broken_choice(solution.point) : nullptr;
    if (choice == nullptr) return solution;

    Solution result{Solution::Kind::Empty};
    for (const Formula& alternative : *choice) {
      Solution branch = with(alternative);
      if (branch.found() || (!branch.empty() && effort_ != Effort::Full)) return branch;
      if (!branch.empty()) result = {};
    }
    return result;
  }

  // The latest comes first: a query states its question last, and that is what most often has no answer.
  [[nodiscard]] const std::vector<Formula>* broken_choice(std::span<const int64_t> point) const {
    for (const Formula* part : std::views::reverse(chosen_)) {
      for (const std::vector<Formula>& choice : std::views::reverse(part->choices)) {
        if (std::ranges::none_of(choice, [&](const Formula& f) { return f.holds_at(point); })) return &choice;
      }
    }
    return nullptr;
  }

  int variables_;
  Effort effort_;
  int64_t budget_;
  std::vector<const Formula*> chosen_;
};

bool has_overflowed(const Formula& formula) {
  return std::ranges::any_of(formula.zero, &Affine::overflowed) ||
         std::ranges::any_of(formula.nonnegative, &Affine::overflowed) ||
         std::ranges::any_of(formula.choices,
                             [](const auto& choice) { return std::ranges::any_of(choice, has_overflowed); });
}

}  // namespace

Solution solve(const Formula& formula, int variables, Effort effort) {
  return has_overflowed(formula) ? Solution{} : ChoiceSearch(variables, effort).with(formula);
}

}  // namespace nestsmith
