#pragma once
// Inputs for the states of one kernel, and the outputs that they must give.

#include <nestsmith/env/cost/limits.h>
#include <nestsmith/ir/run/tensor.h>

#include <cfenv>

namespace nestsmith::cost {

enum class Purpose : uint8_t {
  Timing,
  Exactness,  // values of few bits, on which short sums and products do not round
};

struct Workload {
  Kernel start;
  uint64_t identity = 0;
  Arguments inputs;
  Arguments outputs;         // its `in` arguments are empty
  bool interpreted = false;  // or else too long for that, and the outputs are those of compiled code
  bool exact = false;        // no float operation rounded
  double seconds = 0;        // that the compiled code took for them

  [[nodiscard]] size_t bytes() const;
};

// From a bounded pool that the whole process shares. Throws CostError if the start faults or is past a limit.
std::shared_ptr<const Workload> workload_for(const Kernel& start, Purpose purpose, const RunLimits& limits);

// What a run leaves in the `out` and `inout` arguments, and the floating-point exceptions that it raised.
struct Results {
  Arguments outputs;
  int exceptions = 0;
  double seconds = 0;
};

// Within the limits, and in a rounding mode of <cfenv>.
Results compiled_results(const Kernel& kernel, const Arguments& inputs, const RunLimits& limits,
                         int rounding = FE_TONEAREST);

// Without these, any order of operations would have given the same values.
constexpr int inexact_exceptions = FE_INEXACT | FE_DIVBYZERO;

}  // namespace nestsmith::cost
