#pragma once
// Replaces each load of a tmp by the formula that its cell was given. Legal unless something that the formula
// reads is overwritten between the store and the load.

#include <nestsmith/transforms/rewrite/sources.h>

namespace nestsmith {

class Inlining {
 public:
  static Result<Inlining> plan(const Outline& outline, Name tmp);

  [[nodiscard]] Verdict verdict() const;
  // Would a formula that is more than a load be worked out twice for one cell?
  [[nodiscard]] bool repeats_work() const;
  [[nodiscard]] Kernel apply() const { return outline_->replace(*tmp_, rewritten_, tmp_->rest().size() + 1); }

 private:
  // A source's value at the load, and the statements whose loads that repeats.
  struct Replica {
    Expr value;
    std::vector<const Stmt*> statements;
    // Before it was simplified, which may cancel two loads of one cell that saw different values.
    bool reads_what_changes = false;
  };
  struct Use {
    ValueSources sources;
    std::vector<Replica> replicas;
    Expr value;
  };

  Inlining(const Outline& outline, const Site& tmp);

  [[nodiscard]] Result<Use> use_at(const Access& read) const;
  [[nodiscard]] Result<Replica> replica_of(const ValueSource& source) const;
  [[nodiscard]] Block with_values(std::span<const Stmt> block, Scope scope, size_t& next) const;

  const Outline* outline_;
  const Site* tmp_;
  Scope region_;
  Accesses accesses_;  // to every buffer that is written while the tmp lives
  Accesses writes_, reads_;
  std::vector<Use> uses_;  // one for each read
  Block rewritten_;
};

}  // namespace nestsmith
