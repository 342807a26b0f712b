#pragma once
// A kernel as C for the user to keep: a drop-in if it came from a C file, and else a standalone function.

#include <nestsmith/backends/native/isa.h>

#include "kernel_options.h"

namespace nestsmith::cli {

class COutput {
 public:
  void declare(Options& options);

  [[nodiscard]] std::string source(const LoadedKernel& loaded, std::optional<Isa> isa) const;
  [[nodiscard]] std::string header(const LoadedKernel& loaded) const;
  // Writes NAME.h beside NAME.c, unless that would replace a file of the user's own.
  void write_header_beside(const std::string& path, const LoadedKernel& loaded) const;

 private:
  [[nodiscard]] bool is_drop_in(const LoadedKernel& loaded) const;

  bool standalone_ = false;
};

// Throws Error if writing there would replace the file that the kernel was read from.
void check_output_path(const std::string& path, const LoadedKernel& loaded);

}  // namespace nestsmith::cli
