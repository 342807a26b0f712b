// for i { for j in lo..hi { S(i, j) } }   =>   for i { for j in lo + N * i..hi + N * i { S(i, j - N * i) } }
// The order stays, so it is always legal; it turns distances forward for a later tile or reorder.

#include <nestsmith/transforms/rewrite/nest.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Skew {
  static constexpr StepInfo info{"skew", "Adds a multiple of an enclosing loop's index to a loop's own.", 6};

  Name loop;
  int64_t factor = 0;
  Name along;

  Fields fields() {
    return {{"", "L", Meaning::InnerLoop, &loop},
            {"by", "N", Meaning::Offset, &factor},
            {"along", "L2", Meaning::Enclosing, &along}};
  }

  [[nodiscard]] Result<const Site*> match(const Outline& outline) const {
    const Result<const Site*> site = enclosed_loop(outline, loop, along);
    if (site && factor == 0) return unsupported("a factor of 0 changes nothing");
    return site;
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    return shifted(outline, *site, variable(along) * factor);
  }
};

}  // namespace

StepKind skew_step() { return define<Skew>(); }

}  // namespace nestsmith
