#pragma once
// What the tuner knows of an innermost loop and the loops around it. It guides choices, never legality.

#include <nestsmith/transforms/outline.h>

namespace nestsmith::tuning {

// A load or a store in a leaf's body.
struct Touch {
  const Buffer* buffer;
  const Exprs* indices;
  bool writes;
  bool updates;
  // By place in the chain: the cells that it moves in one iteration, or infinity if that is not fixed.
  std::vector<double> strides;
  size_t declared_depth;  // how many loops of the chain lie around the buffer's declaration

  [[nodiscard]] bool moves_with(size_t place) const { return strides[place] != 0; }
};

// It points into the outline.
struct Leaf {
  Leaf(const Outline& outline, const Site& innermost);

  [[nodiscard]] size_t last() const { return chain.size() - 1; }
  [[nodiscard]] Name var(size_t place) const { return chain[place]->loop().var; }
  // The place of that loop, or of a copy of it.
  [[nodiscard]] std::optional<size_t> place_of(Name loop) const;
  // The iterations of the leaf in one iteration of the loop at that place.
  [[nodiscard]] double trips_inside(size_t place) const;
  // Does a store keep to one cell throughout the innermost loop?
  [[nodiscard]] bool accumulates() const;

  Sites chain;  // outermost first
  std::vector<double> trips;
  std::vector<Touch> touches;  // each distinct one once
  double arithmetic = 0;       // in one iteration, roughly in instructions
};

// A leaf, by names that outlast steps.
struct LeafName {
  Name label;    // of its last store
  double share;  // of the kernel's work
};

// The busiest first.
std::vector<LeafName> leaves_of(const Outline& outline);
// The leaf that holds that store, if it is still in one.
std::optional<Leaf> leaf_at(const Outline& outline, Name label);

// The name without the suffixes that copies get.
Name original_of(Name name);

// Nothing if they vary.
std::optional<int64_t> fixed_trips(const Site& loop);

}  // namespace nestsmith::tuning
