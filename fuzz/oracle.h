#pragma once
// Does a sequence of steps keep a kernel's results, and does native code agree with the interpreter?
// Reference::compare() says what counts as keeping them. Native code must agree bit for bit.

#include <nestsmith/fuzz/failure.h>
#include <nestsmith/fuzz/proof.h>
#include <nestsmith/fuzz/reference.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith::fuzz {

enum class Outcome : uint8_t {
  Passed,
  Inconclusive,  // nothing failed, but a run was too long to finish, or to tell rounding from a fault
  Failed,
};

// Only then does native code depend on the number of threads.
bool has_parallel_loop(const Kernel& kernel);

// Can the steps' results be run at other sizes? Not once `specialize` has fixed them.
bool keeps_sizes_free(const History& history);

class Oracle {
 public:
  // The reference is of the history's first kernel, at any sizes if they are free. With no `isa`, native code
  // is not checked. The first two arguments must outlive the oracle.
  Oracle(const History& history, const Reference& reference, std::optional<Isa> isa);

  // Quick: as a rule it runs only the last kernel.
  [[nodiscard]] Outcome screen() const;

  // What fingerprints say of the first kernel and the last. Only for a history that passed.
  [[nodiscard]] Proof proof() const;

  // Runs the kernel after each step, to find the first bad one.
  [[nodiscard]] std::optional<Failure> diagnose(const Suspicion& suspect) const;

 private:
  [[nodiscard]] const Kernel& written_after(size_t steps) const;
  [[nodiscard]] Kernel sized_after(size_t steps) const;
  [[nodiscard]] bool keeps_arguments(const Kernel& kernel) const;
  [[nodiscard]] std::optional<Failure> first_bad_step(const Suspicion& suspect) const;
  [[nodiscard]] std::optional<Failure> native_failure(size_t steps, const Run& expected) const;
  [[nodiscard]] std::optional<Failure> native_failure(size_t steps, const Run& expected, int threads,
                                                      bool pooled) const;

  const History* history_;
  const Reference* reference_;
  std::optional<Isa> isa_;
};

}  // namespace nestsmith::fuzz
