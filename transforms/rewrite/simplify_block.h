#pragma once

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith {

// Simplifies every expression, resolves decided branches, opens loops of one trip, and removes what does
// nothing.
Block simplified(const Block& block, const Scope& scope);

// Removes, at any depth, the lets and tmps that nothing uses and the loops and branches that hold nothing.
Block without_idle_code(const Block& block);

}  // namespace nestsmith
