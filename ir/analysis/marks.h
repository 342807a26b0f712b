#pragma once
// Proves that a loop's marks do not change the result.

#include <nestsmith/ir/analysis/dependence.h>

namespace nestsmith {

// A pair of accesses that `vector lanes` would reverse. `scope` is what is known just before the loop.
std::optional<Conflict> vector_conflict(const Loop& loop, int lanes, const Scope& scope,
                                        bool wants_witness = true);

// A dependence that the loop carries, which rules out `parallel` and `independent`.
std::optional<Conflict> carried_conflict(const Loop& loop, const Scope& scope, bool wants_witness = true);

// For a kernel that the user wrote: throws Error at a mark that is proved wrong, and sets aside one that is
// not proved.
Kernel settle_marks(const Kernel& kernel);

// For the result of a step: proves again, or drops, the marks of each loop that is not in `before` as it
// stands.
Kernel reprove_marks(const Kernel& kernel, const Kernel& before);

}  // namespace nestsmith
