// Vectorizes each innermost loop that has no vector mark yet, at the widest width up to its default that is
// legal.

#include <nestsmith/transforms/rewrite/lanes.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct VectorizeInner : WholeKernel {
  static constexpr StepInfo info{"vectorize_inner", "Vectorizes every innermost loop that allows it.", 4};

  static Kernel apply(const Outline& outline, std::monostate) {
    return outline.replace_each([&](const Site& site) -> std::optional<Block> {
      if (!site.is<Loop>() || (*site.stmt)->loop_depth > 1 || site.loop().marks.vector != 0)
        return std::nullopt;
      const int lanes = LaneCheck(outline, site).widest_up_to(default_lanes(site.loop()));
      return lanes >= 2 ? vectorized(outline, site, lanes) : Block{*site.stmt};
    });
  }
};

}  // namespace

StepKind vectorize_inner_step() { return define<VectorizeInner>(); }

}  // namespace nestsmith
