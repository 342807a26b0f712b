#pragma once
// The interpreter on provenance: which execution of a store wrote what each other one read. A step that
// reverses no conflicting pair of accesses leaves that as it was, whatever the values are.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith {

// The kernel with the value of each store, and of each `let` that loads, passed through an identity function,
// which also takes a number for that execution. Steps rewrite loop variables, but that number stays what it
// was.
Kernel with_numbered_stores(const Kernel& kernel);

// The stores of a reduction that may be reordered count as one write.
struct Trace {
  // Sorted hashes: of each numbered execution with the writes that it read, of the writes that each
  // condition, subscript and bound read, and of each write with the one that it replaced.
  std::vector<uint64_t> events;
  // For each cell of each argument, its last write.
  std::vector<std::vector<uint64_t>> outputs;

  // Work may be repeated or left out, as long as the outputs come from the same writes.
  [[nodiscard]] bool follows(const Trace& original) const;
};

// Nothing after a fault. The inputs are not changed, and the budget is of loop iterations and calls.
std::optional<Trace> trace(const Kernel& numbered, Pointers inputs, int64_t budget);

}  // namespace nestsmith
