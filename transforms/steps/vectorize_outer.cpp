// Marks a loop that holds other loops `vector W`, so that the lanes take each trip of those together. Legal
// unless that would reverse two accesses in one group of lanes.

#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/lanes.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct VectorizeOuter {
  static constexpr StepInfo info{"vectorize_outer",
                                 "Runs W iterations of an outer loop at once, inner loops and all.", 8};

  Name loop;
  int64_t lanes = 0;

  Fields fields() {
    return {{"", "L", Meaning::OuterLoop, &loop}, Field{"by", "W", Meaning::Width, &lanes}.or_absent()};
  }

  Result<const Site*> match(const Outline& outline) {
    Result<const Site*> site = outline.loop(loop);
    if (!site) return site;
    if ((*(*site)->stmt)->loop_depth == 1)
      return unsupported(fmt::format("loop {} is innermost", loop), fmt::format("vectorize {}", loop));
    if (lanes == 0) lanes = default_lanes((*site)->loop());
    return site;
  }

  [[nodiscard]] Verdict legal(const Outline& outline, const Site* site) const {
    return verdict_on(vector_conflict(site->loop(), static_cast<int>(lanes), outline.scope(*site)));
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    Loop marked = site->loop();
    marked.marks.vector = static_cast<int>(lanes);
    marked.unproven = {};
    return outline.replace(*site, {statement(std::move(marked), (*site->stmt)->where)});
  }
};

}  // namespace

StepKind vectorize_outer_step() { return define<VectorizeOuter>(); }

}  // namespace nestsmith
