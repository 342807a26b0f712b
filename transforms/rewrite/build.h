#pragma once
// Small pieces that many steps build their results from.

#include <nestsmith/transforms/outline.h>

namespace nestsmith {

void append(Block& block, Block more);
Block concatenated(Block first, Block second);

// The block under a condition; just the block if that is `true`, and nothing if it is `false`.
Block guarded(const Expr& condition, Block body);

// The loop with new bounds and a new body. It keeps its name and its marks, which are proved again later.
Stmt rebuilt(const Loop& loop, Expr lo, Expr hi, Block body, Location where = {});

// The body inside these loops, outermost first.
Block nested(std::span<const Loop> loops, Block body, Location where = {});

// The kernel with `offset` added to each index value of the loop. A null offset starts it at 0.
Kernel shifted(const Outline& outline, const Site& site, const Expr& offset);

// The block without some statements, and without the loops and branches that this leaves with nothing to do.
Block without_statements(const Block& block, const std::function<bool(const Stmt&)>& is_removed);

// Does `expr` use a variable or a tmp that the statement, or one inside it, declares?
bool uses_what_it_declares(const Expr& expr, const Site& site);
// Could `expr` have different values, or no meaning, at different times during this loop?
bool varies_in(const Expr& expr, const Site& loop);

// `expr`, from `site`, with the values of the lets from `first` on in place of their names.
Expr with_lets_expanded(Expr expr, const Site& site, const Site& first,
                        const std::function<bool(const Let&)>& may_expand);

// Statements that go before what a step builds, and what is known after them.
class Prelude {
 public:
  Prelude(const Outline& outline, const Site& site) : outline_(&outline), scope_(outline.scope(site)) {}

  // A pure expression for the value that `expr` has here: itself, or a new `let` named after `stem`.
  Expr pinned(const Expr& expr, Name stem, std::string_view suffix);
  // A loop's bounds are read once, so a step that repeats them must pin them.
  Loop with_pinned_bounds(Loop loop);
  // The same, for a step that does arithmetic on them. Where they come from data, an empty loop's may be so
  // far apart that this would wrap, so the code then goes under a test that the loop runs.
  Loop with_safe_bounds(Loop loop);
  void add(Stmt stmt);

  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] Block before(Block rest) const {
    return concatenated(statements_, guarded(guard_, std::move(rest)));
  }

 private:
  const Outline* outline_;
  Scope scope_;
  Block statements_;
  Expr guard_ = boolean(true);
};

// Does `expr` load from a buffer that the region stores to?
bool reads_what_changes(const Expr& expr, std::span<const Stmt> region);

// Is this store a plain copy, which may pass on a cell that was never written?
bool may_copy_unwritten(const Stmt& store, const Scope& scope);

// The factor of a variable in a sum.
int64_t factor_in(const Expr& sum, Name var);

// Is it small enough, or so tied to the sizes, that sums and differences of such values do not wrap?
bool is_moderate(const Expr& index, const Scope& scope);

// Can `expr` be evaluated here without a fault, whether or not the kernel would have?
bool is_safe_to_evaluate(const Expr& expr, const Scope& scope);

}  // namespace nestsmith
