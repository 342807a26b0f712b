#pragma once
// Where a load of a tmp gets its value: which execution of which store, under what condition.

#include <nestsmith/ir/analysis/coverage.h>
#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// If `condition` holds, and those of the sources before it do not, the load reads what this store wrote.
struct ValueSource {
  const Access* write;
  Writer writer;
  bool same_iteration;  // of the loops around both
  Access read;          // the load, where it takes this source

  Scope region;  // both lie in one visit to it

  // Picks the pairs in which a write changes a cell after an access to it and before the load. That access is
  // the store, or one that leads up to it.
  [[nodiscard]] Reordering overwriting() const;
};

// The sources of one load. A subscript that is not pure goes by a stand-in name, which `stand_ins` binds.
class ValueSources {
 public:
  // `writes` are all the stores to the tmp, which is declared just before `region`.
  ValueSources(const Access& read, const Accesses& writes, Scope region);

  // Is there a source for every value that a store may have left?
  [[nodiscard]] bool are_complete() const { return complete_; }
  // Is there one whenever the load runs?
  [[nodiscard]] bool always_apply() const { return always_; }
  [[nodiscard]] std::span<const ValueSource> list() const { return sources_; }
  // For the load as it is now written.
  [[nodiscard]] static std::vector<Binding> stand_ins(const Exprs& cell);

 private:
  void consider(const Access& write, const Accesses& writes, bool same_iteration);

  Scope region_;
  std::unique_ptr<Exprs> cell_;  // accesses point at it
  Access unexplained_;           // the load, where it takes none of the sources so far
  std::vector<ValueSource> sources_;
  bool complete_ = false;
  bool always_ = false;
};

}  // namespace nestsmith
