#pragma once
// A perfect nest, taken apart so that steps can rearrange its loops.

#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/ir/analysis/hull.h>
#include <nestsmith/transforms/rewrite/build.h>

namespace nestsmith {

// Lets and guards that lay between the loops have moved into the body, and every bound is pure.
struct Nest {
  const Site* top;
  Prelude prelude;
  std::vector<Loop> loops;  // outermost first, without their bodies
  Block body;

  [[nodiscard]] bool uses_own_index(const Expr& expr) const;
  [[nodiscard]] bool is_rectangular(const Loop& loop) const {
    return !uses_own_index(loop.lo) && !uses_own_index(loop.hi);
  }
  // What is known inside the first `count` loops.
  [[nodiscard]] Scope scope_within(size_t count) const;

  // The least start or the greatest end of loop `k`, over the whole nest.
  [[nodiscard]] Expr hull(size_t k, Extreme which) const;

  // A dependence that running the iterations in the dictionary order of `keys` would reverse. Ties keep their
  // order.
  [[nodiscard]] std::optional<Conflict> conflict_with_order(const Exprs& keys) const;
  // Suggests the skew that would turn the conflict's distances forward.
  [[nodiscard]] Verdict verdict_on_order(const Exprs& keys) const;

  [[nodiscard]] Kernel replace_with(const Outline& outline, Block code) const {
    return outline.replace(*top, prelude.before(std::move(code)));
  }
};

// The loops may come in any order.
Result<Nest> perfect_nest(const Outline& outline, Sites loops);

// The loops must be named from the outermost in.
Result<Nest> perfect_nest_in_order(const Outline& outline, std::span<const Name> names);

// The inner loop, if it lies anywhere inside the outer one.
Result<const Site*> enclosed_loop(const Outline& outline, Name inner, Name outer);

// One loop alone, which never fails.
Nest single_loop(const Outline& outline, const Site& loop);

// The loop that is all that this one holds, but for lets and guards; or null.
const Site* perfectly_nested_in(const Site& loop);

// The loop that follows, past declarations and through guards; or null.
const Site* following_loop(const Site& loop);

// The outermost `if` that guards this statement and nothing else, or the statement itself.
const Site& outermost_guard(const Site& site);

}  // namespace nestsmith
