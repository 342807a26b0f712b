#pragma once
// How code behaves at the kernel's current sizes. This tells a pass what would pay, and never what is legal.

#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// The trips that a loop makes on average, which is 1 at least.
double usual_trips(const Outline& outline, const Site& loop);

// Roughly the instructions that a statement's own expressions take, without its loads and stores.
double arithmetic_in(const Site& site);

// The marked `vector` loop around a statement, or null.
const Site* vector_loop_around(const Site& site);

// Visits the cells that a statement's own expressions load, and the one that it stores to.
template <class Visit>
void for_each_cell(const Stmt& stmt, const Visit& visit) {
  for_each_expr(stmt, [&](const Expr& expr) {
    if (!expr->has_load) return;
    for_each_node(expr, [&](const Expr& node) {
      if (const auto* read = node.as<Load>()) visit(read->buffer, read->indices, false);
    });
  });
  if (const auto* store = stmt.as<Store>()) visit(store->buffer, store->indices, true);
}

// How far values and cells move from one iteration of a loop to the next. Nothing means by no fixed amount.
class Strides {
 public:
  Strides(const Outline& outline, const Site& loop);

  [[nodiscard]] std::optional<double> of_value(const Expr& expr) const;
  // In cells.
  [[nodiscard]] std::optional<double> of_cell(const Buffer& buffer, const Exprs& indices) const;
  // Is this tmp fresh in each iteration?
  [[nodiscard]] bool is_local(Name buffer) const { return locals_.find(buffer) != nullptr; }

 private:
  [[nodiscard]] std::optional<double> of_product(const Expr& a, const Expr& b) const;

  Scope sizes_;
  NameMap<std::optional<double>> locals_;
};

}  // namespace nestsmith
