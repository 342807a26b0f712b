#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

template <class Handle>
bool same_nodes(const std::vector<Handle>& a, const std::vector<Handle>& b) {
  return std::ranges::equal(a, b, [](const Handle& x, const Handle& y) { return x.same_node(y); });
}

uint64_t filter_of(std::span<const Binding> bindings) {
  uint64_t filter = 0;
  for (const Binding& binding : bindings) filter |= binding.name.bit();
  return filter;
}

Expr substitute_filtered(const Expr& expr, std::span<const Binding> bindings, uint64_t filter) {
  if ((expr->mentions & filter) == 0) return expr;
  if (const auto* var = expr.as<Var>()) {
    const auto found = std::ranges::find(bindings, var->name, &Binding::name);
    return found == bindings.end() ? expr : found->value;
  }
  return map_children(expr, [&](const Expr& child) { return substitute_filtered(child, bindings, filter); });
}

void append_chain(const Expr& expr, Op op, Exprs& parts) {
  if (const Exprs* operands = operands_of(expr, op)) {
    for (const Expr& operand : *operands) append_chain(operand, op, parts);
  } else {
    parts.push_back(expr);
  }
}

}  // namespace

Expr with_children(const Expr& expr, Exprs children) {
  if (const auto* sum = expr.as<Linear>()) {
    Linear rebuilt{{}, sum->constant};
    rebuilt.terms.reserve(children.size());
    for (size_t i = 0; i < children.size(); ++i) {
      rebuilt.terms.push_back({sum->terms[i].factor, std::move(children[i])});
    }
    return sum_of(rebuilt);
  }
  if (const auto* read = expr.as<Load>()) return load(read->buffer, expr.type(), std::move(children));
  if (const auto* callee = expr.as<Call>()) return call(callee->function, expr.type(), std::move(children));
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr) return expr;
  if (apply->op == Op::Cast) return cast(expr.type(), std::move(children[0]));
  return operation(apply->op, std::move(children));
}

Stmt map_parts(const Stmt& stmt, const ExprMap& on_expr, const BlockMap& on_block) {
  bool changed = false;
  const auto expr = [&](const Expr& old) {
    Expr mapped = on_expr ? on_expr(old) : old;
    changed |= !mapped.same_node(old);
    return mapped;
  };
  const auto exprs = [&](const Exprs& old) {
    Exprs mapped;
    mapped.reserve(old.size());
    for (const Expr& each : old) mapped.push_back(expr(each));
    return mapped;
  };
  const auto block = [&](const Block& old) {
    Block mapped = on_block ? on_block(old) : old;
    changed |= !same_nodes(mapped, old);
    return mapped;
  };
  StmtKind kind = std::visit(
      Overloaded{
          [&](const Loop& loop) -> StmtKind {
            return Loop{loop.var, expr(loop.lo), expr(loop.hi), block(loop.body), loop.marks, loop.unproven};
          },
          [&](const If& branch) -> StmtKind {
            return If{expr(branch.condition), block(branch.then_body), block(branch.else_body),
                      branch.likelihood};
          },
          [&](const Store& store) -> StmtKind {
            return Store{store.label, store.buffer, exprs(store.indices), expr(store.value), store.update};
          },
          [&](const Let& let) -> StmtKind { return Let{let.name, expr(let.value)}; },
          [&](const Buffer& tmp) -> StmtKind { return Buffer{tmp.name, tmp.type, exprs(tmp.dims)}; }},
      stmt->kind);
  return changed ? statement(std::move(kind), stmt->where) : stmt;
}

Block map_exprs(const Block& block, const ExprMap& map, uint64_t filter) {
  const BlockMap descend = [&](const Block& inner) { return map_exprs(inner, map, filter); };
  Block mapped;
  mapped.reserve(block.size());
  for (const Stmt& stmt : block) {
    const bool skipped = (stmt->mentions & filter) == 0 && ~filter != 0;
    mapped.push_back(skipped ? stmt : map_parts(stmt, map, descend));
  }
  return mapped;
}

Expr substitute(const Expr& expr, std::span<const Binding> bindings) {
  return substitute_filtered(expr, bindings, filter_of(bindings));
}

Block substitute(const Block& block, std::span<const Binding> bindings) {
  const uint64_t filter = filter_of(bindings);
  return map_exprs(
      block, [&](const Expr& expr) { return substitute_filtered(expr, bindings, filter); }, filter);
}

Expr substitute(const Expr& expr, Name name, const Expr& value) {
  return substitute(expr, std::array{Binding{name, value}});
}

Block substitute(const Block& block, Name name, const Expr& value) {
  return substitute(block, std::array{Binding{name, value}});
}

bool mentions(const Expr& expr, Name name) {
  if ((expr->mentions & name.bit()) == 0) return false;
  if (const auto* var = expr.as<Var>()) return var->name == name;
  const auto* read = expr.as<Load>();
  bool found = read != nullptr && read->buffer == name;
  for_each_child(expr, [&](const Expr& child) { found = found || mentions(child, name); });
  return found;
}

bool mentions(const Stmt& stmt, Name name) {
  if ((stmt->mentions & name.bit()) == 0) return false;
  const auto* store = stmt.as<Store>();
  bool found = store != nullptr && store->buffer == name;
  for_each_expr(stmt, [&](const Expr& expr) { found = found || mentions(expr, name); });
  for_each_block(stmt, [&](const Block& block) { found = found || mentions(block, name); });
  return found;
}

bool mentions(std::span<const Stmt> block, Name name) {
  return std::ranges::any_of(block, [&](const Stmt& stmt) { return mentions(stmt, name); });
}

bool stores_to(std::span<const Stmt> block, Name buffer) {
  return std::ranges::any_of(block, [&](const Stmt& stmt) {
    if ((stmt->mentions & buffer.bit()) == 0) return false;
    const auto* store = stmt.as<Store>();
    bool found = store != nullptr && store->buffer == buffer;
    for_each_block(stmt, [&](const Block& inner) { found = found || stores_to(inner, buffer); });
    return found;
  });
}

Exprs chain_of(const Expr& expr, Op op) {
  Exprs parts;
  append_chain(expr, op, parts);
  return parts;
}

}  // namespace nestsmith
