// Permutes a perfect nest. Legal if every dependence still leads forward in the new dictionary order.

#include <nestsmith/transforms/rewrite/permute.h>
#include <nestsmith/transforms/steps/steps.h>

#include <algorithm>

namespace nestsmith {
namespace {

struct Reorder {
  static constexpr StepInfo info{"reorder", "Puts perfectly nested loops in a new order, outermost first."};

  Names order;

  Fields fields() { return {{"", "L...", Meaning::PermutedNest, &order}}; }

  [[nodiscard]] Result<Nest> match(const Outline& outline) const {
    const Result<Sites> sites = outline.loops(order);
    if (!sites) return refused(sites);
    Result<Nest> nest = perfect_nest(outline, *sites);
    if (nest && std::ranges::is_sorted(*sites)) return unsupported("the loops are in that order already");
    return nest;
  }

  [[nodiscard]] Verdict legal(const Outline&, const Nest& nest) const {
    return verdict_on_permutation(nest, order);
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Nest& nest) const {
    return nest.replace_with(outline, {permuted(nest, order)});
  }
};

}  // namespace

StepKind reorder_step() { return define<Reorder>(); }

}  // namespace nestsmith
