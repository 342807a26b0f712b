#pragma once
// The cells of a buffer that some code touches, and rewrites that move those cells elsewhere.

#include <nestsmith/ir/analysis/accesses.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>

namespace nestsmith {

// The values from `lo` up to, but not including, `hi`. An end that is not known is null.
struct Span {
  Expr lo, hi;
};
using Box = std::vector<Span>;

// The values that an index takes at `inner` during one visit to `outer`.
Span span_of(const Expr& index, const Scope& outer, const Scope& inner);

// Holds both.
Span joined(const Span& a, const Span& b, const Scope& scope);

// Holds every cell that the accesses touch during one visit to `scope`. It may overhang the buffer.
Box box_of(const Accesses& accesses, const Buffer& buffer, const Scope& scope);

// A bound on `extent` in terms of the sizes alone, as a tmp's dimension must be.
std::optional<Expr> capacity_for(const Expr& extent, const Scope& scope, const Scope& top);

// How a box fits into a tmp of its own.
struct Window {
  Exprs origins;     // the cell at offset 0
  Exprs capacities;  // the tmp's dimensions
  Box spans;         // the box, cut to the cells that exist

  [[nodiscard]] Exprs offsets_of(Exprs cell) const;
};

Window window_on(const Box& box, const Buffer& buffer, const Scope& scope, const Scope& top);

// Loops STEM0, STEM1, ... over the cells of a window.
class BoxNest {
 public:
  BoxNest(const Outline& outline, const std::string& stem, const Window& window, Scope outside);

  [[nodiscard]] Block around(Block body) const;

  Exprs offsets;
  Exprs cell;
  Scope scope;  // inside the loops

 private:
  std::vector<Loop> loops_;
};

using CellMap = std::function<Exprs(Exprs cell, const Scope& here)>;

// The region with each access to a cell of `from` made to the mapped cell of `to`.
Block with_cells_mapped(std::span<const Stmt> region, Name from, Name to, Scope scope, const CellMap& map);

// The kernel with new dimensions for the tmp that `site` declares.
Kernel with_new_layout(const Outline& outline, const Site& site, Exprs dims, const CellMap& map);

// The tmp's declaration. Throws Error if it is past a limit.
Stmt declared(Buffer tmp, const Kernel& kernel, Location where = {});

// Tries a rewrite on each tmp in turn, and passes over those that it refuses.
Kernel for_each_tmp(const Outline& outline,
                    const std::function<Result<Kernel>(const Outline&, Name)>& rewrite);

}  // namespace nestsmith
