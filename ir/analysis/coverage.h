#pragma once
// Which execution of a store writes a given cell?

#include <nestsmith/ir/analysis/accesses.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {

// An execution of a store that writes a cell, if `condition` holds.
struct Writer {
  std::vector<Binding>
      indices;  // of the store's own loops and lets, in terms of the place where the cell is wanted
  Expr condition;
  bool is_determined;  // false if a loop that the subscripts use could not be solved for
};

// Solves the store's subscripts for the loops that lie around it and not around `place`; the loops around
// both are in the same iteration. A loop that the subscripts leave open takes its last value.
Writer writer_of(const Access& write, const Exprs& cell, const Scope& place, const Scope& region);

// Whenever `place` is reached, does the store write this cell in the same iteration of the loops around both?
bool covers(const Access& write, const Exprs& cell, const Scope& place, const Scope& region);

}  // namespace nestsmith
