#pragma once
// What fingerprints say about two kernels whose arguments have the same types and shapes.

#include <nestsmith/ir/run/fingerprint.h>

namespace nestsmith::fuzz {

enum class Proof : uint8_t {
  Exact,         // for all inputs at the current sizes, every output has the same bits
  UpToRounding,  // both are `relaxed`, and differ only in the order of rounding
  Unequal,       // some cell holds another expression, which may yet have the same value
  Unavailable,   // a subscript or a bound depends on the inputs, or a run faulted or took too long
};

// The budget is of loop iterations and calls in each run.
Proof prove(const Kernel& first, const Kernel& second, const PrimeField& field, int64_t budget);

// For kernels that nobody chose to fit it.
const PrimeField& fixed_field();

// Cells of a kernel's arguments.
class CellSet {
 public:
  // Adds those whose fingerprints are equal.
  void add_equal(const Fingerprints& a, const Fingerprints& b);
  [[nodiscard]] bool contains(size_t argument, int64_t cell) const {
    return argument < cells_.size() && cells_[argument][cell];
  }
  [[nodiscard]] bool is_whole() const;

 private:
  std::vector<std::vector<bool>> cells_;
};

// The cells that would be equal on these inputs, were the sums and products of floats exact.
CellSet equal_but_for_rounding(const Kernel& first, const Kernel& second, Pointers inputs);

}  // namespace nestsmith::fuzz
