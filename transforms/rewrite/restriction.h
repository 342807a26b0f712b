#pragma once
// Cuts the code that produces a buffer down to what one box of its cells needs.

#include <nestsmith/transforms/rewrite/storage.h>

namespace nestsmith {

// The box, opened wide in each dimension along which the producers' cells depend on one another.
Box separable_part(Box box, const Block& producers, Name buffer);

// The producers, with narrower loops and with guards, so that they store to no cell outside the box.
Block restricted(const Block& producers, Name buffer, const Box& box, Scope scope);

}  // namespace nestsmith
