#pragma once
// Walking and rebuilding the tree. A rebuild shares every node that it does not change.

#include <nestsmith/ir/stmt.h>

#include <algorithm>

namespace nestsmith {

// Builds one visitor out of lambdas, for std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

// The subscripts or operands of a Load, Apply or Call; null for other kinds.
inline const Exprs* operand_list(const Expr& expr) {
  if (const auto* apply = expr.as<Apply>()) return &apply->args;
  if (const auto* read = expr.as<Load>()) return &read->indices;
  if (const auto* callee = expr.as<Call>()) return &callee->args;
  return nullptr;
}

template <class Visit>
void for_each_child(const Expr& expr, const Visit& visit) {
  if (const auto* sum = expr.as<Linear>()) {
    for (const Term& term : sum->terms) visit(term.atom);
  } else if (const Exprs* operands = operand_list(expr)) {
    for (const Expr& operand : *operands) visit(operand);
  }
}

// Every node, parents first.
template <class Visit>
void for_each_node(const Expr& expr, const Visit& visit) {
  visit(expr);
  for_each_child(expr, [&](const Expr& child) { for_each_node(child, visit); });
}

// A statement's own expressions, in the order in which it evaluates them.
template <class Visit>
void for_each_expr(const Stmt& stmt, const Visit& visit) {
  if (const auto* store = stmt.as<Store>()) {
    for (const Expr& index : store->indices) visit(index);
    visit(store->value);
  } else if (const auto* loop = stmt.as<Loop>()) {
    visit(loop->lo);
    visit(loop->hi);
  } else if (const auto* branch = stmt.as<If>()) {
    visit(branch->condition);
  } else if (const auto* let = stmt.as<Let>()) {
    visit(let->value);
  } else {
    for (const Expr& dim : stmt.as<Buffer>()->dims) visit(dim);
  }
}

// The blocks directly inside a statement.
template <class Visit>
void for_each_block(const Stmt& stmt, const Visit& visit) {
  if (const auto* loop = stmt.as<Loop>()) {
    visit(loop->body);
  } else if (const auto* branch = stmt.as<If>()) {
    visit(branch->then_body);
    visit(branch->else_body);
  }
}

// Every statement at any depth, in print order.
template <class Visit>
void for_each_stmt(const Block& block, const Visit& visit) {
  for (const Stmt& stmt : block) {
    visit(stmt);
    for_each_block(stmt, [&](const Block& inner) { for_each_stmt(inner, visit); });
  }
}

// `expr` with new children, given in the order of for_each_child.
Expr with_children(const Expr& expr, Exprs children);

template <class Map>
Expr map_children(const Expr& expr, const Map& map) {
  Exprs children;
  bool changed = false;
  for_each_child(expr, [&](const Expr& child) {
    if (children.empty()) children.reserve(4);
    children.push_back(map(child));
    changed |= !children.back().same_node(child);
  });
  return changed ? with_children(expr, std::move(children)) : expr;
}

using ExprMap = std::function<Expr(const Expr&)>;
using BlockMap = std::function<Block(const Block&)>;

// `stmt` with its own expressions mapped, and then the blocks directly inside it. Either map may be empty.
Stmt map_parts(const Stmt& stmt, const ExprMap& on_expr, const BlockMap& on_block);

// Maps each whole expression at any depth. Statements that mention none of the bits in `filter` are skipped.
Block map_exprs(const Block& block, const ExprMap& map, uint64_t filter = ~uint64_t{0});

struct Binding {
  Name name;
  Expr value;
};

// Replaces variables, all at once.
Expr substitute(const Expr& expr, std::span<const Binding> bindings);
Block substitute(const Block& block, std::span<const Binding> bindings);
Expr substitute(const Expr& expr, Name name, const Expr& value);
Block substitute(const Block& block, Name name, const Expr& value);

// Is that variable or buffer used?
bool mentions(const Expr& expr, Name name);
bool mentions(const Stmt& stmt, Name name);
bool mentions(std::span<const Stmt> block, Name name);

bool stores_to(std::span<const Stmt> block, Name buffer);

// The operands of a chain of `op`, such as the parts of `a && b && c`.
Exprs chain_of(const Expr& expr, Op op);

}  // namespace nestsmith
