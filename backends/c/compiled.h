#pragma once
// Runs kernels through the system's C compiler.

#include <nestsmith/backends/native/isa.h>
#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith {

struct CCompileOptions {
  // The program and its first arguments. If empty, the environment variable CC, or else "cc".
  std::vector<std::string> compiler;
  std::vector<std::string> flags = {"-O2"};
  // With more than one, `parallel` loops run under OpenMP.
  int threads = 1;
  // What `vector` loops are written for. The flags must allow it, as -march=native does, or plain loops run.
  std::optional<Isa> isa;
};

// Immutable: a copy costs a pointer, and any number of threads may run it at once.
class CKernel {
 public:
  // Throws Error if the compiler is missing or fails, or past a limit.
  explicit CKernel(const Kernel& kernel, const CCompileOptions& options = {});
  // The same for many kernels, in one run of the compiler.
  static std::vector<CKernel> compile(std::span<const Kernel> kernels, const CCompileOptions& options = {});

  // Runs at the kernel's current sizes. The faults that it finds are OutOfBounds and CallDepth, after which
  // the outputs are unspecified. Throws Error if memory runs out.
  [[nodiscard]] std::optional<Fault> run(Pointers arguments) const;

 private:
  struct Loaded;
  explicit CKernel(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace nestsmith
