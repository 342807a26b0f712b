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

// The same for the cell of a read, from the same iteration of the loops around both or else from any. Its
// condition then includes that the store comes first. Nothing if there is no useful answer.
std::optional<Writer> earlier_writer(const Access& write, const Access& read, bool same_iteration,
                                     const Scope& region);

// Whenever the read happens, has one of these plain stores written its cell, in the same visit to the region?
bool is_written_earlier(const Access& read, const Accesses& writes, const Scope& region);

// Whenever `place` is reached, does the store write this cell in the same iteration of the loops around both?
bool covers(const Access& write, const Exprs& cell, const Scope& place, const Scope& region);

}  // namespace nestsmith
