#pragma once
// Searches for steps that make a kernel fast on this machine, at its current sizes. See docs/tuning.md.

#include <nestsmith/transforms/script.h>

namespace nestsmith {

struct TuneProgress {
  double elapsed = 0;
  int64_t trials = 0;
  double seconds = 0;  // of the best so far
  double baseline_seconds = 0;
};

struct TuneOptions {
  double seconds = 10;
  int threads = 1;
  uint64_t seed = 1;
  // Schedules to measure, after which the search ends whatever time is left.
  std::optional<int64_t> most_trials;
  // Called between trials. Once it gives false, tuning ends with the best so far.
  std::function<bool(const TuneProgress&)> keep_going;
  // Called with each schedule that the search has measured, and its seconds.
  std::function<void(const History&, double)> on_trial;
};

struct Tuned {
  History history;  // it has no steps if none was faster than the kernel as it came
  double seconds = 0;
  double baseline_seconds = 0;
  int64_t trials = 0;  // schedules that were measured
  int64_t pruned = 0;  // those that the cost model ruled out
  // What a schedule of the same kernel took once it was `relaxed`, if that was clearly less.
  std::optional<double> relaxed_seconds;
};

// The result has been validated against the reference. Throws Error if the kernel faults or is past a limit.
Tuned tune(const Kernel& kernel, const TuneOptions& options = {});

}  // namespace nestsmith
