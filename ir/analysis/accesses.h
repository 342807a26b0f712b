#pragma once
// The loads and stores in a region of code, each with what is known where it happens.

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith {

// Points into the tree, which must outlive it.
struct Access {
  Name buffer;
  const Exprs* indices;
  const Stmt* stmt;  // whose own expressions hold it
  size_t order;      // of that statement among those of the region, in print order
  size_t part;       // which statement of the region's block it lies in
  bool writes;       // a compound store is one access, which reads too
  Scope scope;

  [[nodiscard]] std::optional<Op> update() const {
    const auto* store = stmt->as<Store>();
    return store != nullptr && &store->indices == indices ? store->update : std::nullopt;
  }
  // Within one iteration of the loops around both.
  [[nodiscard]] bool precedes(const Access& other) const {
    return order < other.order || (order == other.order && !writes && other.writes);
  }
  [[nodiscard]] bool reads() const { return !writes || update(); }
};

using Accesses = std::vector<Access>;

// In the order of execution within one iteration. `scope` is what is known just before the region.
Accesses accesses_to(std::span<const Name> buffers, std::span<const Stmt> region, const Scope& scope);

// The buffers that are stored to, each once.
std::vector<Name> written_buffers(std::span<const Stmt> region);

// The accesses that can take part in a dependence: those to buffers that the region writes.
inline Accesses dependent_accesses(std::span<const Stmt> region, const Scope& scope) {
  return accesses_to(written_buffers(region), region, scope);
}

// The loops around a place that lie inside `outer`, outermost first.
struct LoopRange {
  Name var;
  Expr lo, hi;
};
std::vector<LoopRange> loops_between(const Scope& outer, const Scope& inner);
std::vector<LoopRange> common_loops(const Access& a, const Access& b, const Scope& outer);
// Within one iteration of the loops around both, can `second` run after `first`? Not in the other arm of an
// `if`.
bool may_follow(const Access& first, const Access& second);

// The access, knowing that each subscript that comes from data is in bounds, or the kernel would be in error.
Access within_bounds(Access access);

}  // namespace nestsmith
