#pragma once
// What a state of a kernel costs. docs/cost.md gives the methods and the limits.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

enum class Cost : uint8_t { Runtime, Modelled, IrInstructionCount, ObjectTextSize };

// A state has no cost.
class CostError : public Error {
 public:
  enum class Kind : uint8_t { TooSlow, TooLarge, WrongOutput, Fault };

  CostError(Kind kind, const std::string& message, Location where = {}) : Error(message, where), kind(kind) {}

  [[nodiscard]] std::string_view type() const {
    constexpr std::array<std::string_view, 4> names = {"TooSlow", "TooLarge", "WrongOutput", "Fault"};
    return names[static_cast<size_t>(kind)];
  }

  Kind kind;
};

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
  explicit Costs(Kernel start);
  Costs(const Costs&) = delete;
  Costs& operator=(const Costs&) = delete;
  ~Costs();

  // Runtime is in seconds. While a state stays in the cache, all callers get one value for it.
  double of(Cost cost, const Kernel& state, bool cached = true);

  // Fresh measurements of Runtime.
  std::vector<double> runtime_samples(const Kernel& state, int count);

  // How long the state takes to compile.
  double build_seconds(const Kernel& state);

  // Runs the state within the limits, and compares its outputs with those of the start.
  void check(const Kernel& state);

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace nestsmith
