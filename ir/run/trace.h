#pragma once
// The interpreter on provenance: which execution of a store wrote what each other one read. A step that
// reverses no conflicting pair of accesses leaves that as it was, whatever the values are.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith {

// The kernel with each stored value passed through an identity function, which also takes a number for that
// execution of the store. Steps rewrite loop variables, but that number stays what it was.
Kernel with_numbered_stores(const Kernel& kernel);

struct Trace {
  // Sorted hashes: one for each numbered execution, with all that it read, and one for what each condition,
  // subscript and bound read.
  std::vector<uint64_t> events;
  // For each cell of each argument, a hash of the writes to it, in order. The stores of a reduction that may
  // be reordered are in no order.
  std::vector<std::vector<uint64_t>> writes;

  // Work may be repeated or left out, as long as the arguments get the same writes.
  [[nodiscard]] bool follows(const Trace& original) const;
};

// Nothing after a fault. The inputs are not changed, and the budget is of loop iterations and calls.
std::optional<Trace> trace(const Kernel& numbered, Pointers inputs, int64_t budget);

}  // namespace nestsmith
