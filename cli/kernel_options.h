#pragma once
// The options that apply wherever a kernel is read: what to take from a C file, its sizes, and the steps that
// transform it first.

#include <nestsmith/import/c_file.h>
#include <nestsmith/transforms/script.h>

#include "options.h"

namespace nestsmith::cli {

struct LoadedKernel {
  Source source;
  History history;
  std::string initial_values;  // of the arguments that have initializers in C, as `--inputs` takes them
  CallSite call_site;

  [[nodiscard]] const Kernel& kernel() const { return history.kernel(); }
  // Ends the program with a message that shows this place in the source.
  [[noreturn]] void fail(Location where, std::string_view message) const;
};

// Which of its two sets of sizes a built-in kernel starts from.
enum class SizeSet : uint8_t { Small, Real };

class KernelOptions {
 public:
  explicit KernelOptions(SizeSet usual = SizeSet::Small) : usual_sizes_(usual) {}

  // All but KERNEL itself, of which commands take different numbers.
  void declare(Options& options);
  // Only those that say what to take from a C file.
  void declare_import(Options& options);
  // For a command that runs kernels at sizes of its own.
  void trim_large_c_arrays() { import_.trims_arrays = true; }

  // Prints notes on standard error, and throws Stop if a step is refused.
  [[nodiscard]] LoadedKernel load(const std::string& path_or_name) const {
    return transform(load_untransformed(path_or_name));
  }
  // Its two halves.
  [[nodiscard]] LoadedKernel load_untransformed(const std::string& path_or_name) const;
  [[nodiscard]] LoadedKernel transform(LoadedKernel loaded) const;
  // As load(), but with the model's value for each size that they share.
  [[nodiscard]] LoadedKernel load_beside(const Kernel& model, const std::string& path_or_name) const;

  // Throws Error if options for C were given, and none of these kernels is C.
  void check_import_options(std::span<const std::string> paths_or_names, bool are_compared = false) const;

  [[nodiscard]] bool has_steps() const { return !scripts_.empty() || random_seed_.has_value(); }

 private:
  [[nodiscard]] ImportedKernel read(const std::string& path_or_name, const std::string& function,
                                    std::span<const Size> sizes) const;
  [[nodiscard]] Kernel with_chosen_sizes(const Source& source, const Kernel& kernel) const;
  [[nodiscard]] LoadedKernel prepared(ImportedKernel read) const;

  ImportOptions import_;
  std::vector<std::string> functions_;  // the last is for the kernel that is loaded beside another
  std::string import_option_;           // one that was given
  SizeSet usual_sizes_;
  std::optional<SizeSet> size_set_;
  std::vector<Size> sizes_;
  bool relaxed_ = false;
  std::vector<Source> scripts_;
  std::optional<uint64_t> random_seed_;
  std::optional<int> max_steps_;
  std::string record_path_;
};

}  // namespace nestsmith::cli
