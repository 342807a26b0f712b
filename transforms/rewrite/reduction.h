#pragma once
// Reductions whose updates can go to partial results first.

#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// Stores that all update one cell with one operator.
struct Reduction {
  Name buffer;
  Type type;  // of a partial result
  Op op;      // that combines partial results
  Exprs cell;
  std::vector<Name> labels;
  Expr reached;  // true if the cell may be updated before or after the loop without a fault

  // The stores update `partial` in place of the cell.
  [[nodiscard]] Block redirected(const Block& body, Name partial, const Exprs& indices) const;
  // Sets a partial result to the operator's identity.
  [[nodiscard]] Stmt start(Name partial, Exprs indices) const;
  [[nodiscard]] Stmt merge(Name partial, Exprs indices, Expr value) const;
  // Combines a partial result into the cell.
  [[nodiscard]] Stmt finish(Expr value) const;
  [[nodiscard]] Block only_if_reached(Block code) const;
};

// The reduction that `store` belongs to, if its cell is the same throughout `loop` and nothing else there uses it.
Result<Reduction> reduction_into_one_cell(const Outline& outline, const Site& loop, const Site& store);

std::vector<Reduction> reductions_into_one_cell(const Outline& outline, const Site& loop);

}  // namespace nestsmith
