#pragma once
// A few real executions of the code at a place. Most claims that a simplifier tries are false, and one look
// at these shows that far sooner than a solver.

#include <nestsmith/ir/expr.h>

#include <array>

namespace nestsmith {

struct Frame;

// An integer or a bool, in each execution.
struct Samples {
  static constexpr size_t count = 16;
  using Mask = uint32_t;

  std::array<int64_t, count> values;
  Mask known;  // a bit for each value that means something

  // The executions in which the value is known, and is true or false as given.
  [[nodiscard]] Mask where(bool truth) const;
};

// Known only in the executions that reach this frame, and only where it needs no load, call or float.
Samples sampled(const Expr& expr, const Frame& at);

// Is there an execution in which a > b?
bool is_seen_to_exceed(const Expr& a, const Expr& b, const Frame& at);

}  // namespace nestsmith
