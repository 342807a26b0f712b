#pragma once
// Moves that keep a leaf's data in the caches: loop order, blocks, and packed copies.

#include <nestsmith/tune/lanes.h>

namespace nestsmith::tuning {

// Swaps a loop with the one around it. Scalars in the way become arrays.
bool swap_with_enclosing(Draft& draft, Name loop);

// Makes it the innermost loop around that store.
bool sink(Draft& draft, Name loop, Name label);

// Gives the inner loop that holds that store a copy of `loop` to itself, for blocks of `rows` iterations, or
// for all of them if that is 0.
bool isolate(Draft& draft, Name loop, Name label, int64_t rows);

// Cuts the leaf into blocks, and packs its operands for them. `vector` is the loop that will run in `lanes`.
void block_and_pack(Draft& draft, Name label, LeafChoices& choices, Name vector, int64_t lanes);

}  // namespace nestsmith::tuning
