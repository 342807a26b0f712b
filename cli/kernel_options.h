#pragma once
// The options that apply wherever a kernel is read: its sizes, and the steps that transform it first.

#include <nestsmith/transforms/script.h>

#include "options.h"

namespace nestsmith::cli {

struct LoadedKernel {
  Source source;
  History history;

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

  // Prints notes on standard error, and throws Stop if a step is refused.
  [[nodiscard]] LoadedKernel load(const std::string& path_or_name) const {
    return transform(load_untransformed(path_or_name));
  }
  // Its two halves.
  [[nodiscard]] LoadedKernel load_untransformed(const std::string& path_or_name) const;
  [[nodiscard]] LoadedKernel transform(LoadedKernel loaded) const;
  // As load(), but with the model's value for each size that they share.
  [[nodiscard]] LoadedKernel load_beside(const Kernel& model, const std::string& path_or_name) const;

  [[nodiscard]] bool has_steps() const { return !scripts_.empty() || random_seed_.has_value(); }

 private:
  [[nodiscard]] Kernel with_chosen_sizes(const Source& source, const Kernel& kernel) const;
  [[nodiscard]] LoadedKernel prepared(Source source, const Kernel& kernel) const;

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
