#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/simplify_block.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>

namespace nestsmith {
namespace {

void simplify_into(Block& result, const Block& block, Scope& scope);

Block simplified_within(const Block& block, Scope scope) {
  Block result;
  result.reserve(block.size());
  simplify_into(result, block, scope);
  return result;
}

// `stmt` with these expressions in place of its own, and its blocks simplified.
Stmt with_header(const Stmt& stmt, std::span<const Expr> header, const Scope& scope) {
  size_t next = 0;
  const Stmt changed = map_parts(stmt, [&](const Expr&) { return header[next++]; }, {});
  return map_parts(changed, {}, [&](const Block& inner) {
    return inner.empty() ? inner : simplified_within(inner, scope.inside(changed, inner));
  });
}

void simplify_loop(Block& result, const Stmt& stmt, const Loop& loop, Scope& scope) {
  const Expr lo = simplified(loop.lo, scope);
  const Expr hi = simplified(loop.hi, scope);
  const bool pure = lo->pure() && hi->pure();
  const std::optional<int64_t> trips = pure ? (hi - lo).as_int() : std::nullopt;
  if (trips ? *trips <= 0 : pure && scope.proves_le(hi, lo)) return;
  if (trips == 1 && scope.is_index_arithmetic(lo)) {
    simplify_into(result, substitute(loop.body, loop.var, lo), scope);
  } else {
    result.push_back(with_header(stmt, std::array{lo, hi}, scope));
  }
}

void simplify_branch(Block& result, const Stmt& stmt, const If& branch, Scope& scope) {
  const Expr condition = simplified(branch.condition, scope);
  if (const std::optional<int64_t> known = condition.as_int()) {
    simplify_into(result, *known != 0 ? branch.then_body : branch.else_body, scope);
  } else {
    result.push_back(with_header(stmt, {&condition, 1}, scope));
  }
}

// Names are unique, so a block can be spliced into the one around it.
void simplify_into(Block& result, const Block& block, Scope& scope) {
  for (const Stmt& stmt : block) {
    if (const auto* loop = stmt.as<Loop>()) {
      simplify_loop(result, stmt, *loop, scope);
    } else if (const auto* branch = stmt.as<If>()) {
      simplify_branch(result, stmt, *branch, scope);
    } else if (stmt.as<Buffer>() != nullptr) {
      scope = scope.after(result.emplace_back(stmt));
    } else {
      const Expr* value = stmt.as<Let>() != nullptr ? &stmt.as<Let>()->value : &stmt.as<Store>()->value;
      const auto simplify = [&](const Expr& expr) {
        return simplified(expr, scope, &expr == value ? Overflow::Wraps : Overflow::Absent);
      };
      scope = scope.after(result.emplace_back(map_parts(stmt, simplify, {})));
    }
  }
}

// Goes backward, so that each use is seen before its declaration.
Block without_idle(const Block& block, NameMap<bool>& used) {
  Block kept;
  kept.reserve(block.size());
  for (auto stmt = block.rbegin(); stmt != block.rend(); ++stmt) {
    if (is_declaration(*stmt) && used.find(name_of(*stmt)) == nullptr) continue;
    Stmt result = *stmt;
    if (const auto* store = stmt->as<Store>()) {
      used[store->buffer] = true;
    } else if (!is_declaration(*stmt)) {
      result = map_parts(*stmt, {}, [&](const Block& inner) { return without_idle(inner, used); });
      if (result->depth == 1) continue;
    }
    for_each_expr(result, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        if (const auto* var = node.as<Var>()) used[var->name] = true;
        if (const auto* read = node.as<Load>()) used[read->buffer] = true;
      });
    });
    kept.push_back(std::move(result));
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace

Block simplified(const Block& block, const Scope& scope) {
  return without_idle_code(simplified_within(block, scope));
}

Block without_idle_code(const Block& block) {
  NameMap<bool> used;
  return without_idle(block, used);
}

}  // namespace nestsmith
