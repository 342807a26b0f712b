#pragma once
// Remembers recent proofs that subscripts are in bounds. Each group of a vector loop asks the same questions,
// and so do neighbouring accesses.

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith::native {

class BoundsProofs {
 public:
  bool in_bounds(const Scope& scope, const Expr& index, const Expr& extent) {
    std::optional<Proof>& known = proofs_[(index->hash + 3 * extent->hash) % proofs_.size()];
    if (!known || &known->scope.frame() != &scope.frame() || known->index != index || known->extent != extent)
      known = {scope, index, extent, scope.proves_in_bounds(index, extent)};
    return known->holds;
  }

 private:
  struct Proof {
    Scope scope;
    Expr index;
    Expr extent;
    bool holds;
  };

  std::array<std::optional<Proof>, 32> proofs_;
};

}  // namespace nestsmith::native
