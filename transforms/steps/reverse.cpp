// for i in lo..hi { S(i) }   =>   for i in lo..hi { S(lo + hi - 1 - i) }
// Legal if the loop carries no dependence but those of reductions.

#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Reverse : OnOneLoop {
  static constexpr StepInfo info{"reverse", "Runs a loop backwards.", 6};

  [[nodiscard]] Verdict legal(const Outline& outline, const Site* site) const {
    const Scope& scope = outline.scope(*site);
    return verdict_on(find_conflict(dependent_accesses(site->loop().body, scope.inside(site->loop())), scope,
                                    carried_by(loop)));
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    Prelude prelude(outline, *site);
    const Loop pinned = prelude.with_safe_bounds(site->loop());
    Block body = substitute(pinned.body, loop, pinned.lo + pinned.hi - 1 - variable(loop));
    return outline.replace(
        *site,
        prelude.before({rebuilt(pinned, pinned.lo, pinned.hi, std::move(body), (*site->stmt)->where)}));
  }
};

}  // namespace

StepKind reverse_step() { return define<Reverse>(); }

}  // namespace nestsmith
