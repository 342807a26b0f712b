// Replaces each size by its current value. Later steps then need only be legal at those sizes.

#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

struct Specialize : WholeKernel {
  static constexpr StepInfo info{"specialize", "Fixes the sizes at their current values.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    KernelData data = *outline.kernel();
    std::vector<Binding> values;
    values.reserve(data.sizes.size());
    for (const Size& size : data.sizes) values.push_back({size.name, integer(size.value)});
    data.sizes.clear();
    data.assumptions.clear();
    for (Buffer& argument : data.arguments) {
      for (Expr& dim : argument.dims) dim = substitute(dim, values);
    }
    data.body = substitute(data.body, values);
    return Kernel(std::move(data));
  }
};

}  // namespace

StepKind specialize_step() { return define<Specialize>(); }

}  // namespace nestsmith
