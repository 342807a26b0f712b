// Switches on the back end's scheduler.

#include <nestsmith/transforms/passes/pass_steps.h>

namespace nestsmith {
namespace {

struct InstructionScheduling : WholeKernel {
  static constexpr StepInfo info{"instruction_scheduling", "Starts long chains of instructions early.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    return with_stage_on(outline.kernel(), Stage::InstructionScheduling);
  }
};

}  // namespace

StepKind instruction_scheduling_step() { return define<InstructionScheduling>(); }

}  // namespace nestsmith
