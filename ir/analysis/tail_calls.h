#pragma once
// A function as a loop. A tail call is one of the function to itself after which nothing is left to do, or
// only an integer operation that can be gathered up on the way down, as in `n * f(n - 1)`.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// The function's body is `goes_on ? turn : last`.
struct TailRecursion {
  Expr goes_on;
  // Only `?:` and the operator that accumulates, with its other operand first, lie around its tail calls.
  Expr turn;
  Expr last;  // null if the function never returns
  std::optional<Op> accumulates;
};

// Nothing if the function makes no tail call.
std::optional<TailRecursion> tail_recursion_of(const KernelData& kernel, const Function& function);

}  // namespace nestsmith
