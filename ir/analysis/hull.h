#pragma once
// Symbolic bounds on an index over the loops around it.

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith {

enum class Extreme : uint8_t { Least, Greatest };

// A bound on the values that a subscript or a loop bound takes at `inner` during one visit to `outer`, as a
// pure expression that is in scope at `outer`. Guards are ignored. Nothing if there is no useful one. A part
// that can only be bounded by its range, such as a load, is of no use if that goes past `farthest`.
std::optional<Expr> extreme_over(const Expr& index, Extreme which, const Scope& outer, const Scope& inner,
                                 int64_t farthest = int64_t{1} << 40U);

}  // namespace nestsmith
