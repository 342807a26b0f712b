// for i { for j in lo..hi { S(i, j) } }   =>   for i { for j in lo + N * i..hi + N * i { S(i, j - N * i) } }
// The order stays, so it is always legal; it turns distances forward for a later tile or reorder.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/rewrite/build.h>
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
    const Result<Sites> sites = outline.loops(std::array{along, loop});
    if (!sites) return refused(sites);
    const Site& inner = *sites->back();
    if (!sites->front()->encloses(inner))
      return unsupported(fmt::format("loop {} does not enclose loop {}", along, loop));
    if (factor == 0) return unsupported("a factor of 0 changes nothing");
    return &inner;
  }

  [[nodiscard]] Kernel apply(const Outline& outline, const Site* site) const {
    return shifted(outline, *site, variable(along) * factor);
  }
};

}  // namespace

StepKind skew_step() { return define<Skew>(); }

}  // namespace nestsmith
