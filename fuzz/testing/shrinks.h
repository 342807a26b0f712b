#pragma once
// The smaller values that a property-testing library tries once a property has failed. Like a generated
// kernel, each runs without a fault, so that a property does not go on failing for another reason.

#include <nestsmith/fuzz/reducer/smaller.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith::fuzz {

class KernelShrinks {
 public:
  explicit KernelShrinks(const Kernel& kernel) : smaller_(kernel) {}

  // Each in turn, and then nothing.
  std::optional<Kernel> next();

 private:
  SmallerKernels smaller_;
};

// First with fewer steps, and then with a smaller kernel, on which the steps that are refused drop out.
class HistoryShrinks {
 public:
  enum class Start : uint8_t { Fixed, Shrinks };

  HistoryShrinks(History history, std::shared_ptr<const StepList> steps, Start start);

  std::optional<History> next();

 private:
  [[nodiscard]] std::optional<History> replayed(const Kernel& start, size_t from, size_t to) const;

  History history_;
  std::shared_ptr<const StepList> steps_;
  std::vector<std::pair<size_t, size_t>> cuts_;  // ranges of steps to leave out; the next is last
  size_t folded_ = 0;                            // how many steps to make part of the kernel next
  std::optional<KernelShrinks> kernels_;
};

}  // namespace nestsmith::fuzz
