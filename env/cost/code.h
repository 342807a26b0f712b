#pragma once

#include <nestsmith/backends/native/native.h>
#include <nestsmith/env/cost/limits.h>

namespace nestsmith::cost {

struct WorkspaceNeed {
  size_t stack_bytes = 0;
  size_t temporary_bytes = 0;
};

// A kernel compiled by the back end that the limits name.
class Code {
 public:
  // Throws TooLarge. The options are for native code only.
  Code(const Kernel& kernel, const RunLimits& limits, const NativeOptions& options = {});

  [[nodiscard]] WorkspaceNeed workspace() const {
    return native_ ? WorkspaceNeed{native_->stack_bytes(), native_->temporary_bytes()} : WorkspaceNeed{};
  }
  [[nodiscard]] std::optional<Fault> run(Pointers arguments, std::byte* workspace, size_t copy = 0) const {
    return native_ ? native_->run_in(workspace, arguments, copy) : other_(arguments);
  }

 private:
  std::optional<NativeKernel> native_;
  PreparedKernel other_;
};

// The quickest form, for runs that are not timed.
Kernel with_all_stages(const Kernel& kernel);

}  // namespace nestsmith::cost
