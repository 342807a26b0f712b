#pragma once
// The calls of a function to itself that can become a loop: those after which nothing is left to do, or only
// an integer operation that can be gathered up on the way down, as in `n * f(n - 1)`.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

class TailCalls {
 public:
  explicit TailCalls(const Function& function);

  [[nodiscard]] bool any() const { return any_; }
  // The operator that gathers what is left to do, if any is. `f(n) - x` counts as an addition.
  [[nodiscard]] std::optional<Op> accumulates() const { return accumulates_; }
  // Does this part of the body, which is in tail position, lead to one?
  [[nodiscard]] bool lie_in(const Expr& expr) const { return count_in(expr) > 0; }
  // Of an operation that accumulates, the position of the operand that leads to one.
  [[nodiscard]] size_t leading_operand(const Apply& apply) const {
    return apply.op != Op::Sub && lie_in(apply.args[1]) ? 1 : 0;
  }

 private:
  [[nodiscard]] int count_in(const Expr& expr) const;

  Name function_;
  std::optional<Op> accumulates_;
  bool any_ = false;
};

}  // namespace nestsmith
