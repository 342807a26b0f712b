#pragma once
// The kernels in kernels/*.nest, which are compiled into the library.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// A file opens with two comments: its summary, then "# real sizes: M = 512, N = 512".
struct BuiltinKernel {
  std::string_view name;
  std::string_view text;

  [[nodiscard]] std::string_view summary() const;
  // What follows `opening` on each line that has it.
  [[nodiscard]] std::vector<std::string_view> lines_after(std::string_view opening) const;
  [[nodiscard]] Source source() const;
  // At the defaults in the file, which are small and awkward, for fuzzing. Each call parses the text.
  [[nodiscard]] Kernel kernel() const;
  // Sizes that are worth timing, for Kernel::with_sizes.
  [[nodiscard]] std::vector<Size> real_sizes() const;
};

// In order of name.
std::span<const BuiltinKernel> builtin_kernels();

// Null if there is none of that name.
const BuiltinKernel* find_builtin_kernel(std::string_view name);

// Throws Error, which suggests a near name, if there is none.
const BuiltinKernel& builtin_kernel(std::string_view name);

// The text of what a user calls KERNEL: a file, "-" for standard input, or else a built-in kernel's name.
Source read_kernel_source(const std::string& path_or_name);

}  // namespace nestsmith
