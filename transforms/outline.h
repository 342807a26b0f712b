#pragma once
// An index of one kernel's statements: steps find their targets in it, and put their results back through it.

#include <nestsmith/ir/analysis/scope.h>
#include <nestsmith/transforms/refusal.h>

namespace nestsmith {

// A statement and its place.
struct Site {
  const Stmt* stmt;
  const Site* parent;  // the loop or `if` around it, or null
  const Block* block;
  size_t position;     // in the block
  size_t descendants;  // how many of the sites that follow lie inside it

  // Only for a site of that kind.
  [[nodiscard]] const Loop& loop() const { return std::get<Loop>((*stmt)->kind); }
  [[nodiscard]] const Store& store() const { return std::get<Store>((*stmt)->kind); }
  [[nodiscard]] const Buffer& buffer() const { return std::get<Buffer>((*stmt)->kind); }
  template <class Kind>
  [[nodiscard]] bool is() const {
    return stmt->as<Kind>() != nullptr;
  }

  [[nodiscard]] std::span<const Site> inside() const { return {this + 1, descendants}; }
  [[nodiscard]] bool encloses(const Site& other) const {
    return &other > this && &other <= this + descendants;
  }
  // The nearest loop around it, or null.
  [[nodiscard]] const Site* enclosing_loop() const;
  // The statements after it in its block: where a declaration is in scope.
  [[nodiscard]] std::span<const Stmt> rest() const { return std::span(*block).subspan(position + 1); }
  // The statement of that block that is this one or holds it; or null.
  [[nodiscard]] const Site* ancestor_in(const Block* outer) const;
  // The following statement of its block, or null.
  [[nodiscard]] const Site* next() const {
    return position + 1 < block->size() ? this + descendants + 1 : nullptr;
  }
};

using Sites = std::vector<const Site*>;

class Outline {
 public:
  explicit Outline(Kernel kernel);
  Outline(Outline&&) = default;
  Outline& operator=(Outline&&) = default;

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  // Both in print order.
  [[nodiscard]] std::span<const Site> sites() const { return sites_; }
  [[nodiscard]] const Sites& loops() const { return loops_; }

  // Each refuses an unknown name, and suggests a near one.
  [[nodiscard]] Result<const Site*> loop(Name name) const;
  [[nodiscard]] Result<Sites> loops(std::span<const Name> names) const;
  [[nodiscard]] Result<const Site*> store_or_loop(Name name) const;
  [[nodiscard]] Result<const Site*> temporary(Name name) const;
  [[nodiscard]] Result<const Site*> named(Name name) const;

  // For a statement in this very tree.
  [[nodiscard]] const Site& site_of(const Stmt& stmt) const;

  // What is known just before the statement.
  [[nodiscard]] const Scope& scope(const Site& site) const;
  [[nodiscard]] const Scope& top_scope() const;

  [[nodiscard]] bool declares(Name name) const;

  // The kernel with `count` statements, from this one on, replaced.
  [[nodiscard]] Kernel replace(const Site& first, Block replacement, size_t count = 1) const;

  // The kernel with every statement replaced for which `rewrite` gives something. What it replaces is not
  // entered.
  [[nodiscard]] Kernel replace_each(const std::function<std::optional<Block>(const Site&)>& rewrite) const;

 private:
  void add(const Block& block, const Site* parent);

  Kernel kernel_;
  std::vector<Site> sites_;
  Sites loops_;
  mutable std::vector<std::optional<Scope>>
      scopes_;  // one for each site and one for the top, filled on demand
};

}  // namespace nestsmith
