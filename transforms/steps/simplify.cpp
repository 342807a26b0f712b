// Cleans up the whole kernel with what its bounds, guards and assumptions say. No value changes by a bit.

#include <nestsmith/transforms/rewrite/simplify_block.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Simplify : WholeKernel {
  static constexpr StepInfo info{
      "simplify", "Folds constants and index arithmetic, and removes code that does nothing.", 5};

  static Kernel apply(const Outline& outline, std::monostate) {
    return outline.kernel().with_body(simplified(outline.kernel()->body, outline.top_scope()));
  }
};

}  // namespace

StepKind simplify_step() { return define<Simplify>(); }

}  // namespace nestsmith
