#pragma once
// The interpreter on fingerprints. A fingerprint stands for the expression that a cell holds, in terms of the
// arguments' first contents, so equal fingerprints mean equal values. Unequal ones mean nothing.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>
#include <nestsmith/ir/run/prime_field.h>

#include <unordered_map>

namespace nestsmith {

// Which float expressions get one fingerprint.
enum class Floats : uint8_t {
  Exact,  // only those with the same bits
  // Also those that differ in rounding alone: sums, products and `fma` count as exact, and `min=` and `max=`
  // as free of order.
  Reordered,
  // The same, but arithmetic on constants is rounded, as it is by a step that folds them.
  ReorderedAndFolded,
};

// For each argument, one for each cell.
using Fingerprints = std::vector<std::vector<uint64_t>>;

// The results of float comparisons and of casts to integers, by fingerprint.
using Decisions = std::unordered_map<uint64_t, Scalar>;

// Fingerprints can be compared only if their options are equal but for the budget.
struct FingerprintOptions {
  PrimeField field;
  Floats floats = Floats::Exact;
  int64_t budget = std::numeric_limits<int64_t>::max();  // of loop iterations and calls
};

// What the kernel leaves in its arguments, for all inputs at its current sizes. Where a condition depends on
// the inputs, both arms run. Nothing if a subscript or a loop bound depends on them, or if any arm faults.
std::optional<Fingerprints> fingerprints(const Kernel& kernel, const FingerprintOptions& options);

// The same along the path that these inputs take, with fingerprints for floats only; nothing after a fault.
// Runs that share their decisions stay on one path even where they round differently.
std::optional<Fingerprints> fingerprints_along(const Kernel& kernel, Pointers inputs, Decisions& decisions,
                                               const FingerprintOptions& options);

}  // namespace nestsmith
