#pragma once
// Cuts the loops of a nest into loops over tiles and loops within a tile. With one loop, this is a split.

#include <nestsmith/transforms/field.h>
#include <nestsmith/transforms/rewrite/nest.h>

namespace nestsmith {

// What becomes of the iterations past the last whole tile: a loop of their own, a guard, or a `min` bound.
enum class Tail : uint8_t { Cut, Mask, Bound };

inline Field tail_field(int64_t& tail) {
  return Field{"tail", "cut|mask|bound", Meaning::Choice, &tail}.or_absent();
}

struct Tiling {
  Numbers factors;  // one for each loop
  Names names;      // the outer loops, then the inner ones
  Tail tail = Tail::Cut;
};

// Fills in L_o and L_i for each loop if there are no names, and checks them otherwise.
Verdict settle_tile_names(const Outline& outline, const Names& loops, Names& names);

// The tile that an iteration falls in. Tiles start at a loop's lower bound, or at multiples of the factor if
// its bounds depend on another loop of the nest.
Exprs tile_indices(const Nest& nest, const Numbers& factors);

// The main nest comes first, and the leftovers follow it.
Block tiled(const Nest& nest, const Tiling& tiling);

}  // namespace nestsmith
