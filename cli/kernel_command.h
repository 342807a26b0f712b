#pragma once
// The frame of a command that works on one kernel.

#include "command.h"
#include "kernel_options.h"
#include "output.h"

namespace nestsmith::cli {

class KernelCommand : public Command {
 public:
  explicit KernelCommand(SizeSet usual = SizeSet::Small) : kernel_options_(usual) {}

  void declare(Options& options) final;
  Exit run(Format format) final;

 private:
  virtual void declare_own(Options& options) = 0;
  // An Error that has a place is shown against the kernel's source.
  virtual Exit use(const LoadedKernel& loaded, Format format) = 0;

  std::string path_or_name_;
  KernelOptions kernel_options_;
};

// {"M": 4, "N": 8}
Json json_of(std::span<const Size> sizes);

// What a result is about: kernel, sizes and steps.
Json summary_of(const LoadedKernel& loaded);

}  // namespace nestsmith::cli
