#pragma once
// Marks an innermost loop as a vector loop.

#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// As many lanes as 64 bytes hold of the widest value in the loop. Index arithmetic does not count.
int default_lanes(const Loop& loop);

// The most lanes, up to `lanes`, that keep the result; 1 if even two do not.
int widest_legal_lanes(const Loop& loop, int lanes, const Scope& scope);

Verdict verdict_on_lanes(const Loop& loop, int lanes, const Scope& scope);

// In a relaxed kernel, each float reduction into one cell first goes to partial results, one for each lane.
Block vectorized(const Outline& outline, const Site& loop, int lanes);

}  // namespace nestsmith
