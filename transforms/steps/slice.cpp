// for i in lo..hi   =>   for i_2 in lo..min(lo + N, hi)  for i in lo + N..hi,  or the same at the other end.

#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Slice : OnOneLoop {
  int64_t count = 0;

  Fields fields() { return {target(), {"by", "N", Meaning::Factor, &count}}; }

  [[nodiscard]] Kernel sliced(const Outline& outline, const Site& site, bool at_head) const {
    Prelude prelude(outline, site);
    const Loop all = prelude.with_safe_bounds(site.loop());
    const Scope& scope = prelude.scope();
    const auto piece = [&](const Expr& lo, const Expr& hi) {
      return rebuilt(all, lo, hi, all.body, (*site.stmt)->where);
    };
    const Expr cut = at_head ? all.lo + count : all.hi - count;
    Block code = {at_head ? piece(cut, all.hi) : piece(all.lo, cut)};
    if (scope.proves_le(all.hi, all.lo)) return outline.replace(site, prelude.before(std::move(code)));

    const Stmt end = at_head ? piece(all.lo, simplified(minimum(cut, all.hi), scope))
                             : piece(simplified(maximum(all.lo, cut), scope), all.hi);
    code.insert(at_head ? code.begin() : code.end(), end);
    return with_unique_names(outline.replace(site, prelude.before(std::move(code))), {&end, 1});
  }
};

struct SliceHead : Slice {
  static constexpr StepInfo info{"slice_head", "Gives the first N iterations a loop of their own.", 4};

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    return sliced(outline, *site, true);
  }
};

struct SliceTail : Slice {
  static constexpr StepInfo info{"slice_tail", "Gives the last N iterations a loop of their own.", 4};

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    return sliced(outline, *site, false);
  }
};

}  // namespace

StepKind slice_head_step() { return define<SliceHead>(); }
StepKind slice_tail_step() { return define<SliceTail>(); }

}  // namespace nestsmith
