// A branch that nearly always goes one way gets a hint, by which the back end lays it out. A small one that
// the data send either way would often be mispredicted, so it becomes straight-line code.

#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/rewrite/branch_profile.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/transforms/rewrite/if_conversion.h>
#include <nestsmith/transforms/rewrite/names.h>

namespace nestsmith {
namespace {

constexpr double rarely = 0.15;
// In nodes. More costs more than the mispredictions that it saves.
constexpr int64_t largest_converted_arms = 64;

// `if x > best { best = x }` is taken ever more seldom, which a profile on random cells cannot see.
bool sets_a_record(const If& branch, const Site& loop) {
  const auto* test = branch.condition.as<Apply>();
  if (test == nullptr || test->op < Op::Lt || test->op > Op::Ge) return false;
  return std::ranges::any_of(branch.then_body, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    if (store == nullptr || store->update) return false;
    const Expr cell = load(store->buffer, store->value.type(), store->indices);
    return std::ranges::is_permutation(test->args, std::array{cell, store->value}) &&
           !uses_what_it_declares(cell, loop);
  });
}

bool is_cheap_either_way(const If& branch) {
  bool cheap = size_of(branch.then_body) + size_of(branch.else_body) <= largest_converted_arms;
  const auto check = [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        const auto* apply = node.as<Apply>();
        cheap &= !node->has_call && (apply == nullptr || !is_library_function(apply->op));
      });
    });
  };
  for (const Block* arm : {&branch.then_body, &branch.else_body}) {
    if (cheap) for_each_stmt(*arm, check);
  }
  return cheap;
}

class BranchTuning {
 public:
  explicit BranchTuning(const Outline& outline)
      : outline_(outline), profile_(branch_profile(outline)), names_(names_in_use(outline)) {}

  Block in(const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      const size_t index = next_++;
      const Stmt inner =
          stmt->depth == 1 ? stmt : map_parts(stmt, {}, [&](const Block& body) { return in(body); });
      append(result,
             profile_[index] ? tuned(inner, outline_.sites()[index], *profile_[index]) : Block{inner});
    }
    return result;
  }

 private:
  Block tuned(const Stmt& stmt, const Site& site, double taken) {
    If branch = *stmt.as<If>();
    const Site* loop = site.enclosing_loop();
    // In a vector loop a branch is a mask.
    if (branch.likelihood != Likelihood::Unknown || loop == nullptr || vector_loop_around(site) != nullptr)
      return {stmt};
    if (taken <= rarely || sets_a_record(branch, *loop)) {
      branch.likelihood = Likelihood::Unlikely;
    } else if (taken >= 1 - rarely) {
      branch.likelihood = Likelihood::Likely;
    } else {
      const bool is_erratic =
          varies_in(branch.condition, *loop) && !is_about_indices(branch.condition, outline_.scope(site));
      if (!is_erratic || !is_cheap_either_way(branch)) return {stmt};
      return if_converted(outline_, site, branch, names_).value_or(Block{stmt});
    }
    return {statement(std::move(branch), stmt->where)};
  }

  const Outline& outline_;
  std::vector<std::optional<double>> profile_;
  ValueNames names_;
  size_t next_ = 0;
};

struct BranchPredictionHints : WholeKernel {
  static constexpr StepInfo info{"branch_prediction_hints",
                                 "Hints the branches that are lopsided, and removes small ones that are not.",
                                 5};

  static Kernel apply(const Outline& outline, std::monostate) {
    return outline.kernel().with_body(BranchTuning(outline).in(outline.kernel()->body));
  }
};

}  // namespace

StepKind branch_prediction_hints_step() { return define<BranchPredictionHints>(); }

}  // namespace nestsmith
