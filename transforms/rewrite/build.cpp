#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/names.h>

namespace nestsmith {

void append(Block& block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

Block concatenated(Block first, Block second) {
  if (first.empty()) return second;
  append(first, std::move(second));
  return first;
}

Block guarded(const Expr& condition, Block body) {
  if (condition.as_int() == 1) return body;
  if (condition.as_int() == 0 || body.empty()) return {};
  return {statement(If{condition, std::move(body)})};
}

Stmt rebuilt(const Loop& loop, Expr lo, Expr hi, Block body, Location where) {
  return statement(Loop{loop.var, std::move(lo), std::move(hi), std::move(body), loop.marks}, where);
}

Expr Prelude::pinned(const Expr& expr, Name stem, std::string_view suffix) {
  if (expr->pure()) return expr;
  std::string wanted = stem.str().append(suffix);
  Name name = fresh_name(*outline_, wanted);
  while (scope_.let_value(name) != nullptr) name = fresh_name(*outline_, wanted += '_');
  add(statement(Let{name, expr}));
  return variable(name, expr.type());
}

Loop Prelude::with_pinned_bounds(Loop loop) {
  loop.lo = pinned(loop.lo, loop.var, "_lo");
  loop.hi = pinned(loop.hi, loop.var, "_hi");
  return loop;
}

void Prelude::add(Stmt stmt) {
  scope_ = scope_.after(stmt);
  statements_.push_back(std::move(stmt));
}

bool reads_what_changes(const Expr& expr, std::span<const Stmt> region) {
  if (!expr->has_load) return false;
  bool found = false;
  for_each_node(expr, [&](const Expr& node) {
    const auto* read = node.as<Load>();
    found = found || (read != nullptr && stores_to(region, read->buffer));
  });
  return found;
}

bool is_safe_to_evaluate(const Expr& expr, const Scope& scope) {
  bool safe = !may_recurse(*scope.kernel(), expr);
  for_each_node(expr, [&](const Expr& node) {
    const auto* read = node.as<Load>();
    if (read == nullptr || !safe) return;
    const Buffer* buffer = scope.buffer(read->buffer);
    safe = buffer != nullptr && (buffer->role == Role::In || buffer->role == Role::InOut);
    for (size_t dim = 0; safe && dim < read->indices.size(); ++dim) {
      safe = !scope.may_overflow(read->indices[dim]) && scope.proves_in_bounds(read->indices[dim], buffer->dims[dim]);
    }
  });
  return safe;
}

}  // namespace nestsmith
