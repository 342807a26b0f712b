// Switches on the back end's allocator, and the promotion of fixed cells that gives it more to hold.

#include <nestsmith/transforms/passes/pass_steps.h>

namespace nestsmith {
namespace {

struct RegisterAllocation : WholeKernel {
  static constexpr StepInfo info{"register_allocation", "Keeps values and fixed cells in registers.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    return with_stage_on(with_stage_on(outline.kernel(), Stage::TmpPromotion), Stage::RegisterAllocation);
  }
};

}  // namespace

StepKind register_allocation_step() { return define<RegisterAllocation>(); }

}  // namespace nestsmith
