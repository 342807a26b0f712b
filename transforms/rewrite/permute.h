#pragma once
// Puts the loops of a nest in a new order, with bounds that visit the same iterations.

#include <nestsmith/transforms/rewrite/nest.h>

namespace nestsmith {

// `order` names every loop of the nest, outermost first.
Stmt permuted(const Nest& nest, std::span<const Name> order);

Verdict verdict_on_permutation(const Nest& nest, std::span<const Name> order);

}  // namespace nestsmith
