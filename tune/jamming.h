#pragma once
// Runs several iterations of an outer loop abreast, so that they share loads or hide each other's latency.

#include <nestsmith/tune/lanes.h>

#include <set>

namespace nestsmith::tuning {

// A register tile.
struct Jam {
  Name loop;  // empty for one row
  int64_t rows = 1;
  int64_t lanes = 1;
};

// `vector` is the place of the loop that will run in lanes. `taken` holds the originals of loops to leave
// alone.
Jam plan_jam(const Leaf& leaf, std::optional<size_t> vector, const std::set<Name>& taken,
             const Machine& machine, LeafChoices& choices);

// For the leaf that holds that store. False if the loop cannot be jammed.
bool jam_rows(Draft& draft, Name label, const Jam& jam, LeafChoices& choices);

}  // namespace nestsmith::tuning
