// for k { for j in lo..hi }   =>   for k { for j in lo..k; for j_2 in k..k + 1; for j_3 in k + 1..hi },
// each within lo..hi. The order stays, so it is always legal.

#include <nestsmith/transforms/rewrite/nest.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Cut {
  static constexpr StepInfo info{"cut", "Cuts a loop before and after the index of an enclosing loop.", 4};

  Name loop;
  Name at;

  Fields fields() { return {{"", "L", Meaning::InnerLoop, &loop}, {"at", "L2", Meaning::Enclosing, &at}}; }

  [[nodiscard]] Result<const Site*> match(const Outline& outline) const {
    return enclosed_loop(outline, loop, at);
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    Prelude prelude(outline, *site);
    const Loop all = prelude.with_pinned_bounds(site->loop());
    const Scope& scope = prelude.scope();
    Block code;
    const auto add_piece = [&](const Expr& lo, const Expr& hi) {
      const Expr first = simplified(maximum(all.lo, lo), scope);
      const Expr end = simplified(minimum(all.hi, hi), scope);
      if (!scope.proves_le(end, first))
        code.push_back(rebuilt(all, first, end, all.body, (*site->stmt)->where));
    };
    // An index is below its loop's end, so adding 1 cannot wrap.
    const Expr index = variable(at);
    add_piece(all.lo, index);
    add_piece(index, index + 1);
    add_piece(index + 1, all.hi);
    return code.size() < 2 ? outline.kernel() : outline.replace(*site, prelude.before(std::move(code)));
  }
};

}  // namespace

StepKind cut_step() { return define<Cut>(); }

}  // namespace nestsmith
