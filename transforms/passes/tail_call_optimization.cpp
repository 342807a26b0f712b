// Marks `iterative` each function whose calls to itself, or some of them, the back end can turn into a loop.

#include <nestsmith/ir/analysis/tail_calls.h>
#include <nestsmith/transforms/passes/pass_steps.h>

namespace nestsmith {
namespace {

struct TailCallOptimization : WholeKernel {
  static constexpr StepInfo info{"tail_call_optimization", "Makes tail recursion run as a loop.", 12};

  static Kernel apply(const Outline& outline, std::monostate) {
    KernelData data = *outline.kernel();
    for (Function& function : data.functions)
      function.iterative |= tail_recursion_of(data, function).has_value();
    return Kernel(std::move(data));
  }
};

}  // namespace

StepKind tail_call_optimization_step() { return define<TailCallOptimization>(); }

}  // namespace nestsmith
