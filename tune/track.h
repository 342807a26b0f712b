#pragma once
// Where candidates are timed, on the environment's inputs.

#include <nestsmith/env/cost/runner.h>

namespace nestsmith::tuning {

class Track {
 public:
  // Runs the start once. Throws CostError if it faults or is past a limit.
  Track(const Kernel& start, int threads);

  // The least time of a run, over about `duration`. A candidate that is far slower than `rival` runs once or
  // twice. Throws CostError if it faults, is past a limit, or is strict and gives other outputs than the
  // start.
  [[nodiscard]] double seconds(const Kernel& candidate, double duration, double rival) const;
  [[nodiscard]] double start_seconds(double duration) const;

  // Holds the outputs to the reference, with all that a relaxed kernel needs. Throws CostError.
  void validate(const Kernel& candidate) const;

  // Equal for kernels whose machine code is.
  [[nodiscard]] std::string code_of(const Kernel& candidate) const;

 private:
  cost::KeptPages pages_;
  Kernel start_;
  RunLimits limits_;
  NativeOptions options_;
  std::shared_ptr<const cost::Workload> workload_;
};

}  // namespace nestsmith::tuning
