#pragma once
// What a state of a kernel costs. docs/cost.md gives the methods and the limits.

#include <nestsmith/env/cost/error.h>
#include <nestsmith/env/cost/limits.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

enum class Cost : uint8_t { Runtime, Modelled, IrInstructionCount, ObjectTextSize };

// These three are the same on every machine, and run nothing. The last two throw CostError past a limit.

// Statements and expression nodes, those of functions included.
int64_t ir_instruction_count(const Kernel& kernel);
// Bytes of AVX2 code.
int64_t object_text_size(const Kernel& kernel);
// Cycles of one run on a model of a processor. Always positive.
double modelled_cost(const Kernel& kernel);

// The costs of the states that steps make of one kernel. Any number of threads may share one. Inputs and
// reference outputs are made on first need. All but the constructor throw CostError.
class Costs {
 public:
  explicit Costs(Kernel start, RunLimits limits = {});

  // Runtime is in seconds. While a state stays in the cache, all callers get one value for it.
  [[nodiscard]] double of(Cost cost, const Kernel& state, bool cached = true) const;

  // Fresh measurements of Runtime.
  [[nodiscard]] std::vector<double> runtime_samples(const Kernel& state, int count) const;

  // How long the state takes to compile.
  [[nodiscard]] double build_seconds(const Kernel& state) const;

  // Runs the state within the limits, and compares its outputs with those of the start.
  void check(const Kernel& state) const;

 private:
  Kernel start_;
  RunLimits limits_;
  uint64_t key_;  // of both, in the cache that the whole process shares
};

}  // namespace nestsmith
