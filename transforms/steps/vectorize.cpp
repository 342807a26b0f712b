// Marks an innermost loop `vector W`. Legal unless lock step would reverse two accesses in one group of
// lanes.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/rewrite/lanes.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Vectorize {
  static constexpr StepInfo info{"vectorize",
                                 "Runs W iterations of an innermost loop at once, in vector registers.", 15};

  Name loop;
  int64_t lanes = 0;

  Fields fields() {
    return {{"", "L", Meaning::InnermostLoop, &loop}, Field{"by", "W", Meaning::Width, &lanes}.or_absent()};
  }

  Result<const Site*> match(const Outline& outline) {
    Result<const Site*> site = outline.loop(loop);
    if (!site) return site;
    for (const Site& inner : (*site)->inside()) {
      if (!inner.is<Loop>()) continue;
      const Name name = inner.loop().var;
      return unsupported(
          fmt::format("loop {} is not innermost: it holds loop {}", loop, name),
          fmt::format("vectorize_outer {0}, or interchange {0} {1}, or unroll {1}", loop, name));
    }
    if (lanes == 0) lanes = default_lanes((*site)->loop());
    return site;
  }

  [[nodiscard]] Verdict legal(const Outline& outline, const Site* site) const {
    return LaneCheck(outline, *site).verdict(static_cast<int>(lanes));
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    return outline.replace(*site, vectorized(outline, *site, static_cast<int>(lanes)));
  }
};

}  // namespace

StepKind vectorize_step() { return define<Vectorize>(); }

}  // namespace nestsmith
