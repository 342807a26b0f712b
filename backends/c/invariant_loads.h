#pragma once

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith::c {

// Loads from a buffer that the loop writes, which may be done once before it, as no store touches their cell.
// A C compiler seldom sees that. `scope` is what is known just before the loop.
Exprs invariant_loads(const Loop& loop, const Scope& scope);

}  // namespace nestsmith::c
