#pragma once
// One link in a Scope's chain. Only the analyses look inside.

#include <nestsmith/ir/analysis/samples.h>
#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith {

struct Frame {
  enum class Kind : uint8_t { Top, Loop, Guard, Let, Tmp };

  struct Top {
    Kernel kernel;
    Sizes sizes;
  };

  struct Sampled {
    Samples variable;       // of a loop or a let
    Samples::Mask reached;  // the executions that get here
  };

  Kind kind = Kind::Top;
  bool holds = true;                     // of a guard
  Overflow overflow = Overflow::Absent;  // of a guard
  int depth = 0;
  Name name;
  Expr first;        // the lower bound, the condition, or the let's value
  Expr second;       // the upper bound
  Interval range;    // of the loop's variable or the let
  Stmt declaration;  // the let, the tmp, or an `if` that has two arms
  const Top* top = nullptr;
  const Frame* control = nullptr;  // the nearest loop or guard above this frame
  mutable std::shared_ptr<const Frame> parent;

  mutable std::optional<Sampled> sampled;  // filled on demand

  Frame() = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  // This frame if it is a loop or a guard, else the nearest above.
  [[nodiscard]] const Frame* nearest_control() const {
    return kind == Kind::Loop || kind == Kind::Guard ? this : control;
  }
  // The frame that declares a loop, let or tmp, or null.
  [[nodiscard]] const Frame* find(Name wanted) const;
  [[nodiscard]] const Buffer* buffer(Name wanted) const;
  [[nodiscard]] Interval range_of(const Expr& expr) const;
  // Is this i64 arithmetic on sizes and loop variables alone?
  [[nodiscard]] bool is_index_arithmetic(const Expr& expr) const;
};

}  // namespace nestsmith
