#pragma once
// Are two kernels equivalent? Fingerprints can show that they are, and only an input that they are not.

#include <nestsmith/fuzz/memory.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith {

// From the strongest to the weakest.
enum class Equivalence : uint8_t {
  Proved,  // for all inputs
  Tested,  // no input that was tried shows a difference
  Different,
};

inline constexpr std::array<std::string_view, 3> equivalence_names = {"proved", "tested", "different"};

constexpr std::string_view name_of(Equivalence verdict) {
  return equivalence_names[static_cast<size_t>(verdict)];
}

// An input on which the first kernel runs, and the second faults or leaves a wrong cell.
struct Counterexample {
  Arguments inputs;  // of the first kernel, `out` arguments included
  std::variant<fuzz::WrongCell, Fault> outcome;

  // The outcome, in one line.
  [[nodiscard]] std::string describe() const;
};

struct CheckAtSizes {
  std::vector<Size> sizes;
  Equivalence verdict = Equivalence::Tested;
  int inputs = 0;               // on which the results were compared and agreed
  bool up_to_rounding = false;  // both kernels are `relaxed`, and the verdict may rely on that
  std::optional<Counterexample> counterexample;
};

struct CheckReport {
  // Never empty. The given sizes come first, if they can be run, and a difference ends the list.
  std::vector<CheckAtSizes> checks;

  // The first of those with the weakest verdict.
  [[nodiscard]] const CheckAtSizes& decisive() const;
};

struct CheckOptions {
  uint64_t seed = 1;
  // How many more sets of sizes to draw. Some always are if the kernels are too large to interpret.
  int other_sizes = 0;
  std::optional<Arguments> inputs;  // for the first kernel, tried before the drawn ones
};

// One of the kernels faults on every input.
class FaultyKernel : public Error {
 public:
  FaultyKernel(size_t position, const Fault& fault) : Error(fault.message, fault.where), position(position) {}
  size_t position;  // 0 or 1
};

// With the model's value for each size that they share. Throws Error if that is not allowed.
Kernel with_sizes_of(const Kernel& model, const Kernel& kernel);

// The second kernel takes the sizes of the first. Arguments are paired by name, or by
// position if the names differ. Inputs on which the first kernel faults do not count. Throws Error if the
// arguments do not match, or if the kernels are too large at every size.
CheckReport check(const Kernel& first, const Kernel& second, const CheckOptions& options = {});

}  // namespace nestsmith
