#pragma once
// What is known at one place in a kernel: the sizes, and the loops, guards and lets around it.
// A scope is immutable, and a copy costs a pointer.

#include <nestsmith/ir/analysis/interval.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

enum class Sizes : uint8_t {
  Any,      // every allowed value, as steps and emitted C need
  Current,  // the kernel's current values, as native code needs
};

// A kernel in which arithmetic on sizes and loop variables overflows in a subscript, a bound or a guard is in
// error, so steps assume that it does not. Anywhere else it wraps.
enum class Overflow : uint8_t { Absent, Wraps };

struct Frame;

class Scope {
 public:
  // The top of the kernel's body.
  explicit Scope(const Kernel& kernel, Sizes sizes = Sizes::Any);

  [[nodiscard]] Scope inside(const Loop& loop) const;
  [[nodiscard]] Scope inside(Name var, const Expr& lo, const Expr& hi) const;
  // Under an `if`, or, with Overflow::Wraps, in an arm of `?:`, `&&` or `||`.
  [[nodiscard]] Scope given(const Expr& condition, bool holds = true,
                            Overflow overflow = Overflow::Absent) const;
  // Where operand `position` of `apply` is evaluated.
  [[nodiscard]] Scope at_operand(const Apply& apply, size_t position) const;
  // In a block directly inside `stmt`.
  [[nodiscard]] Scope inside(const Stmt& stmt, const Block& block) const;
  // After a `let` or a `tmp`. Other statements change nothing.
  [[nodiscard]] Scope after(const Stmt& stmt) const;

  // The innermost scope that both lie in. They must come from one walk of the tree.
  [[nodiscard]] Scope shared_with(const Scope& other) const;
  [[nodiscard]] bool lies_in(const Scope& outer) const { return shared_with(outer).frame_ == outer.frame_; }
  // This place, where the sizes have their current values.
  [[nodiscard]] Scope at_current_sizes() const;

  // Bounds on an integer or bool expression by interval arithmetic: quick, and not always tight.
  [[nodiscard]] Interval range(const Expr& expr) const;

  // Is this i64 arithmetic on sizes and loop variables alone?
  [[nodiscard]] bool is_index_arithmetic(const Expr& expr) const;
  // Can an i64 expression be treated as a mathematical integer at its top level?
  [[nodiscard]] bool cannot_wrap(const Expr& expr, Overflow overflow) const;
  // Could it be an overflow error, were it a subscript, a bound or a guard?
  [[nodiscard]] bool may_overflow(const Expr& expr) const;
  // The value of an integer or bool `let`, or null.
  [[nodiscard]] const Expr* let_value(Name name) const;

  // Is the condition true whenever this place is reached? Gives up on a long search.
  [[nodiscard]] bool proves(const Expr& condition, Overflow overflow = Overflow::Absent) const;
  [[nodiscard]] bool proves_le(const Expr& a, const Expr& b, Overflow overflow = Overflow::Absent) const;
  // The value that the condition always has here, if it has one.
  [[nodiscard]] std::optional<bool> decide(const Expr& condition, Overflow overflow = Overflow::Absent) const;
  [[nodiscard]] bool proves_unreachable() const;
  // Is 0 <= index < extent? This takes nothing about overflow on trust, so a back end may drop its check.
  [[nodiscard]] bool proves_in_bounds(const Expr& index, const Expr& extent) const;

  // The argument or `tmp` of that name, or null.
  [[nodiscard]] const Buffer* buffer(Name name) const;
  [[nodiscard]] const Kernel& kernel() const;
  [[nodiscard]] const Frame& frame() const { return *frame_; }

 private:
  explicit Scope(std::shared_ptr<const Frame> frame) : frame_(std::move(frame)) {}
  std::shared_ptr<const Frame> frame_;
};

}  // namespace nestsmith
