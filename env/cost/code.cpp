#include <nestsmith/env/cost/code.h>
#include <nestsmith/env/cost/guard.h>

namespace nestsmith::cost {

Code::Code(const Kernel& kernel, const RunLimits& limits, const NativeOptions& options) {
  if (limits.backend != Backend::Native) {
    check_nodes(kernel);
    other_ = prepare(kernel, limits.backend);
    return;
  }
  // A wrong NESTSMITH_ISA is no fault of the kernel.
  NativeOptions chosen = options;
  chosen.isa = default_isa();
  native_ = compiling(kernel, [&] { return NativeKernel(kernel, chosen); });
  check_bytes(static_cast<int64_t>(native_->temporary_bytes()), "temporaries", limits);
  check_bytes(static_cast<int64_t>(native_->stack_bytes()), "frames of the deepest recursion", limits);
}

Kernel with_all_stages(const Kernel& kernel) {
  KernelData data = *kernel;
  data.without.reset();
  return Kernel(std::move(data));
}

}  // namespace nestsmith::cost
