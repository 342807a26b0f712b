#pragma once
// The wording of faults, which is the same in every back end.

#include <nestsmith/ir/kernel.h>
#include <nestsmith/ir/run/fault.h>

namespace nestsmith {

// A statement, and the values of the loop variables around it, outermost first.
struct Moment {
  Stmt stmt;
  std::vector<std::pair<Name, int64_t>> loops;
};

// An access as it was written, and the cell that it came to.
struct Touch {
  Name buffer;
  Exprs indices;
  bool writes = false;
  std::vector<int64_t> cell;
};

Fault out_of_bounds_fault(const Moment& at, const Touch& touch, std::span<const int64_t> shape);
// For code that knows only the subscript that is wrong, and not the whole cell.
Fault subscript_fault(const Moment& at, const Touch& touch, size_t dimension, int64_t index, int64_t extent);
Fault unwritten_fault(const Moment& at, const Touch& touch);
Fault race_fault(const Moment& at, const Touch& touch, const Loop& carrier, bool with_write);
Fault overflow_fault(const Moment& at, const Expr& expr);
Fault call_depth_fault(const Moment& at, Name function);
Fault budget_fault(const Moment& at, int64_t budget);
// `cell` is a row-major position.
Fault unspecified_output_fault(Name buffer, std::span<const int64_t> shape, int64_t cell);

}  // namespace nestsmith
