#pragma once
// Shrinks a finding's kernel, sizes, inputs and steps together, and names its cause.

#include <nestsmith/fuzz/finding.h>

namespace nestsmith::fuzz {

constexpr double default_reduce_seconds = 30;

struct ReduceOptions {
  double seconds = default_reduce_seconds;
  // Gets each smaller finding, fit to be saved, for a caller that may not wait for the end. It may be empty.
  std::function<void(const Finding&)> on_smaller;
  // Asked often. Once it says yes, time has run out. It may be empty.
  std::function<bool()> should_stop;
};

struct Reduction {
  Finding finding;       // the smallest, with its `cause` and `results`
  bool finished = true;  // or else time ran out
  bool fails = true;     // or else it did not fail again
};

// The kernel stays valid and the failure the same. The result depends only on the finding, unless time runs
// out. One that does not fail again comes back as it is. Candidates run in child processes.
Reduction reduce(const Finding& finding, const StepList& steps = StepList::builtin(),
                 const ReduceOptions& options = {});

}  // namespace nestsmith::fuzz
