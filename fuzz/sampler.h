#pragma once
// Random sequences of steps.

#include <nestsmith/fuzz/failure.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith {

constexpr int default_max_steps = 20;

// Throws StepFailure, which names the step, if the verifier rejects its result.
void verify_result(const Applied& applied);

struct StepCount {
  uint64_t applied = 0;
  uint64_t refused = 0;
  uint64_t cases = 0;  // sequences in which it was applied
};

// How many sequences a kernel gets: many if it was given, and one if it was generated.
enum class Visits : uint8_t { Many, One };

class Sampler {
 public:
  // Each may be empty, and gets the steps that were kept so far.
  struct Listener {
    std::function<void(const History&, Step&)> before_trying;
    std::function<void(const History&, size_t kind, Step&, const Refusal&)> on_refusal;
  };

  // The list must outlive the sampler.
  explicit Sampler(const StepList& steps, int max_steps = default_max_steps);

  // From 1 to `max_steps` steps that each changed the kernel, or fewer where few apply. A step that grows the
  // kernel to many times its size is left out. Each result is verified.
  [[nodiscard]] History sample(const Kernel& kernel, Random random, const Listener& listener = {},
                               Visits visits = Visits::Many) const;

 private:
  const StepList* steps_;
  int max_steps_;
  std::vector<size_t> whole_kernel_kinds_;
  std::vector<size_t> marking_kinds_;
};

// One random sequence, which the kernel, the seed and the list determine.
History randomize(const Kernel& kernel, uint64_t seed, int max_steps = default_max_steps,
                  const StepList& steps = StepList::builtin());

}  // namespace nestsmith
