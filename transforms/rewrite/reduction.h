#pragma once
// Reductions whose updates can go to partial results first.

#include <nestsmith/transforms/rewrite/storage.h>

namespace nestsmith {

// The value with which a compound store leaves its cell as it was.
Expr identity_of(Op op, Type type);

// Stores with one operator and the same subscripts.
struct Reduction {
  Name buffer;
  Type type;  // of a partial result
  Op op;      // that combines partial results
  Exprs cell;
  std::vector<size_t> varying;  // the dimensions in which the cell moves
  Window cells;                 // where it moves to, in those dimensions
  std::vector<Name> labels;
  Expr reached;  // true if the cells may be updated after the loop without a fault

  [[nodiscard]] Exprs varying_subscripts() const;
  // The cell, with these values in its varying dimensions.
  [[nodiscard]] Exprs cell_at(std::span<const Expr> position) const;

  // The stores update `partial` in place of the cell.
  [[nodiscard]] Block redirected(const Block& body, Name partial, const Exprs& indices) const;
  // Sets a partial result to the operator's identity.
  [[nodiscard]] Stmt start(Name partial, Exprs indices) const;
  [[nodiscard]] Stmt merge(Name partial, Exprs indices, Expr value) const;
  // Combines a partial result into its cell.
  [[nodiscard]] Stmt finish(Expr value, std::span<const Expr> position = {}) const;
  [[nodiscard]] Block only_if_reached(Block code) const;
};

// The stores in `loop` that are like the one at `site`, if all else that uses their cells in the loop `root`
// commutes with them.
Result<Reduction> reduction_in(const Outline& outline, const Site& root, const Site& site, const Site& loop);

// Those whose cell stays the same throughout the loop.
std::vector<Reduction> reductions_into_one_cell(const Outline& outline, const Site& loop);

}  // namespace nestsmith
