#pragma once
// Symbolic bounds on an index over the loops around it.

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith {

enum class Extreme : uint8_t { Least, Greatest };

// A bound on the values that a subscript or a loop bound takes at `inner` during one visit to `outer`, as a pure
// expression that is in scope at `outer`. Guards are ignored. Nothing if there is no useful one.
std::optional<Expr> extreme_over(const Expr& index, Extreme which, const Scope& outer, const Scope& inner);

}  // namespace nestsmith
