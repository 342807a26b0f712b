#pragma once
// Does a sequence of steps keep a kernel's results, and does native code agree with the interpreter?
//
// Everything is compared bit for bit, with one exception. A step that relies on `relaxed` may change how
// floats round, so its results must be equal only if no operation rounded before or after it. If one did, the
// step is not judged, and the following ones are held to its results.

#include <nestsmith/fuzz/failure.h>
#include <nestsmith/fuzz/reference.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith::fuzz {

enum class Outcome : uint8_t {
  Passed,
  Inconclusive,  // nothing failed, but a step could not be judged
  Failed,
};

// Can the steps' results be run at other sizes? Not once `specialize` has fixed them.
bool keeps_sizes_free(const History& history);

class Oracle {
 public:
  // The reference is of the history's first kernel, at any sizes if they are free. With no `isa`, native code
  // is not checked. The first three arguments must outlive the oracle.
  Oracle(const History& history, const StepList& steps, const Reference& reference, std::optional<Isa> isa);

  // Quick: as a rule it runs only the last kernel.
  [[nodiscard]] Outcome screen() const;

  // Runs the kernel after each step, to find the first bad one.
  [[nodiscard]] std::optional<Failure> diagnose(const Suspicion& suspect) const;

 private:
  [[nodiscard]] const Kernel& written_after(size_t steps) const;
  [[nodiscard]] Kernel sized_after(size_t steps) const;
  [[nodiscard]] bool keeps_arguments(const Kernel& kernel) const;
  [[nodiscard]] bool relies_on_relaxed(size_t step) const;
  [[nodiscard]] std::optional<Failure> first_bad_step(const Suspicion& suspect) const;
  [[nodiscard]] std::optional<Failure> native_failure(size_t steps, const Kernel& kernel,
                                                      const Run& expected) const;

  const History* history_;
  const StepList* steps_;
  const Reference* reference_;
  std::optional<Isa> isa_;
};

}  // namespace nestsmith::fuzz
