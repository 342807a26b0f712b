#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <ranges>

namespace nestsmith {
namespace {

const Load* copied_by(const Stmt& stmt) {
  const auto* store = stmt.as<Store>();
  return store != nullptr && !store->update ? store->value.as<Load>() : nullptr;
}

// Even an `inout` may be, where a plain copy has carried an unwritten cell into it.
bool may_be_unwritten(const KernelData& kernel, Name buffer) {
  const auto role_of = [&](Name name) {
    return kernel.argument(name) != nullptr ? kernel.argument(name)->role : Role::Tmp;
  };
  if (role_of(buffer) != Role::InOut) return role_of(buffer) != Role::In;
  bool found = false;
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    const Load* copied = copied_by(stmt);
    found |= copied != nullptr && role_of(stmt.as<Store>()->buffer) == Role::InOut &&
             (role_of(copied->buffer) == Role::Out || role_of(copied->buffer) == Role::Tmp);
  });
  return found;
}

}  // namespace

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

Block nested(std::span<const Loop> loops, Block body, Location where) {
  for (const Loop& loop : std::views::reverse(loops))
    body = {rebuilt(loop, loop.lo, loop.hi, std::move(body), where)};
  return body;
}

Kernel shifted(const Outline& outline, const Site& site, const Expr& offset) {
  Prelude prelude(outline, site);
  const Loop& old = site.loop();
  const bool safe = is_moderate(old.lo, prelude.scope()) && is_moderate(old.hi, prelude.scope());
  const bool to_zero = !offset;
  const Loop loop = safe && !to_zero ? old : prelude.with_safe_bounds(old);
  const Expr by = to_zero ? -loop.lo : offset;
  Block body = substitute(loop.body, loop.var, variable(loop.var) - by);
  return outline.replace(
      site,
      prelude.before({rebuilt(loop, loop.lo + by, loop.hi + by, std::move(body), (*site.stmt)->where)}));
}

Block without_statements(const Block& block, const std::function<bool(const Stmt&)>& is_removed) {
  Block kept;
  for (const Stmt& stmt : block) {
    if (is_removed(stmt)) continue;
    bool has_work = false;
    const Stmt result = stmt->depth == 1 ? stmt : map_parts(stmt, {}, [&](const Block& inner) {
      Block rest = without_statements(inner, is_removed);
      has_work |= !std::ranges::all_of(rest, is_declaration);
      return rest;
    });
    if (has_work || result.same_node(stmt)) kept.push_back(result);
  }
  return kept;
}

bool uses_what_it_declares(const Expr& expr, const Site& site) {
  return std::any_of(&site, &site + site.descendants + 1, [&](const Site& each) {
    return !each.is<Store>() && !each.is<If>() && mentions(expr, name_of(*each.stmt));
  });
}

bool varies_in(const Expr& expr, const Site& loop) {
  return uses_what_it_declares(expr, loop) || reads_what_changes(expr, {loop.stmt, 1});
}

Expr with_lets_expanded(Expr expr, const Site& site, const Site& first,
                        const std::function<bool(const Let&)>& may_expand) {
  for (const Site* earlier = &site; earlier > &first;) {
    const auto* let = (--earlier)->stmt->as<Let>();
    if (let != nullptr && mentions(expr, let->name) && may_expand(*let))
      expr = substitute(expr, let->name, let->value);
  }
  return expr;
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

Loop Prelude::with_safe_bounds(Loop loop) {
  loop = with_pinned_bounds(std::move(loop));
  if (is_moderate(loop.lo, scope_) && is_moderate(loop.hi, scope_)) return loop;
  const Expr runs = lt(loop.lo, loop.hi);
  if (scope_.proves(runs)) return loop;
  guard_ = both(guard_, runs);
  scope_ = scope_.given(runs);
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

bool may_copy_unwritten(const Stmt& store, const Scope& scope) {
  const Load* copied = copied_by(store);
  return copied != nullptr && may_be_unwritten(*scope.kernel(), copied->buffer);
}

int64_t factor_in(const Expr& sum, Name var) {
  for (const Term& term : terms_of(sum).terms) {
    if (const auto* atom = term.atom.as<Var>(); atom != nullptr && atom->name == var) return term.factor;
  }
  return 0;
}

bool is_moderate(const Expr& index, const Scope& scope) {
  constexpr int64_t farthest = int64_t{1} << 61U;
  return scope.range(index).within({-farthest, farthest}) || scope.is_index_arithmetic(index);
}

bool is_safe_to_evaluate(const Expr& expr, const Scope& scope) {
  bool safe = !may_recurse(*scope.kernel(), expr);
  for_each_node(expr, [&](const Expr& node) {
    const auto* read = node.as<Load>();
    if (read == nullptr || !safe) return;
    const Buffer* buffer = scope.buffer(read->buffer);
    safe = buffer != nullptr && !may_be_unwritten(*scope.kernel(), read->buffer);
    for (size_t dim = 0; safe && dim < read->indices.size(); ++dim) {
      safe = !scope.may_overflow(read->indices[dim]) &&
             scope.proves_in_bounds(read->indices[dim], buffer->dims[dim]);
    }
  });
  return safe;
}

}  // namespace nestsmith
