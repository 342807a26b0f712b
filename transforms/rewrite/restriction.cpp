#include <nestsmith/ir/limits.h>
#include <nestsmith/transforms/rewrite/restriction.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>

#include <algorithm>

namespace nestsmith {
namespace {

// Narrows `range` to the values of `var` at which `slack` is at least zero, if it is linear in `var` or in a
// quotient of it.
void keep_nonnegative(Span& range, const Expr& slack, Name var, const Scope& scope) {
  for (const Term& term : terms_of(slack).terms) {
    const Exprs* parts = operands_of(term.atom, Op::Div);
    if (parts == nullptr || std::abs(term.factor) != 1 || !mentions((*parts)[0], var)) continue;
    const Expr& divisor = (*parts)[1];
    const Expr others = slack - term.atom * term.factor;
    if (mentions(others, var) || mentions(divisor, var) || !scope.proves_le(integer(1), divisor)) return;
    const Expr scaled =
        term.factor > 0 ? (*parts)[0] - -others * divisor : (others + 1) * divisor - 1 - (*parts)[0];
    if (!scope.may_overflow(scaled) && scope.is_index_arithmetic(scaled) && divisor->size == 1)
      keep_nonnegative(range, scaled, var, scope);
    return;
  }
  const int64_t factor = factor_in(slack, var);
  const Expr rest = slack - variable(var) * factor;
  if (factor == 0 || !Interval{factor, factor}.within({-limits::size_value, limits::size_value}) ||
      mentions(rest, var))
    return;
  if (factor > 0) {
    const Expr lo = ceil_div(-rest, factor);
    range.lo = range.lo ? maximum(range.lo, lo) : lo;
  } else {
    const Expr hi = rest / -factor + 1;
    range.hi = range.hi ? minimum(range.hi, hi) : hi;
  }
}

// The iterations of a loop in which this store may reach the box.
Span iterations_reaching(const Access& write, const Box& box, Name var, const Scope& body) {
  Span range;
  for (size_t dim = 0; dim < box.size(); ++dim) {
    const Span written = span_of((*write.indices)[dim], body, write.scope);
    if (box[dim].lo && written.hi) keep_nonnegative(range, written.hi - 1 - box[dim].lo, var, body);
    if (box[dim].hi && written.lo) keep_nonnegative(range, box[dim].hi - 1 - written.lo, var, body);
  }
  return range;
}

bool declares(const Block& block, const std::function<bool(Name)>& is_wanted) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    found = found || ((is_declaration(stmt) || stmt.as<Loop>() != nullptr) && is_wanted(name_of(stmt)));
  });
  return found;
}

// Can an iteration pass something on to the next, other than through the buffer?
bool carries_state(const Loop& loop, Name buffer) {
  return std::ranges::any_of(written_buffers(loop.body), [&](Name written) {
    return written != buffer && !declares(loop.body, [&](Name name) { return name == written; });
  });
}

// The cells of the buffer that a statement's own expressions read, and then the one that it writes.
std::vector<const Exprs*> cells_of(const Stmt& stmt, Name buffer) {
  std::vector<const Exprs*> cells;
  for_each_expr(stmt, [&](const Expr& expr) {
    for_each_node(expr, [&](const Expr& node) {
      if (const auto* read = node.as<Load>(); read != nullptr && read->buffer == buffer)
        cells.push_back(&read->indices);
    });
  });
  if (const auto* store = stmt.as<Store>(); store != nullptr && store->buffer == buffer)
    cells.push_back(&store->indices);
  return cells;
}

// A cell that the block reads outside its inner loops, and not in a store to the buffer; or null. Guards on
// the stores would not stop that read, so the whole block needs one.
const Exprs* side_read(const Block& block, Name buffer) {
  for (const Stmt& stmt : block) {
    if (stmt.as<Store>() != nullptr && stmt.as<Store>()->buffer == buffer) continue;
    if (const std::vector<const Exprs*> cells = cells_of(stmt, buffer); !cells.empty()) return cells.front();
    const auto* branch = stmt.as<If>();
    if (branch == nullptr) continue;
    for (const Block* arm : {&branch->then_body, &branch->else_body}) {
      if (const Exprs* cell = side_read(*arm, buffer)) return cell;
    }
  }
  return nullptr;
}

// Opens each dimension in which the statement touches a cell beside this one.
void open_where_it_strays(Box& box, const Stmt& stmt, Name buffer, const Exprs& own) {
  for (const Exprs* cell : cells_of(stmt, buffer)) {
    for (size_t dim = 0; dim < box.size(); ++dim) {
      if ((*cell)[dim] != own[dim] || !own[dim]->pure()) box[dim] = {};
    }
  }
}

Stmt narrowed(const Stmt& stmt, Name buffer, const Box& box, const Scope& scope) {
  const Loop& loop = *stmt.as<Loop>();
  if (carries_state(loop, buffer)) return stmt;
  const Scope body = scope.inside(loop);
  std::optional<Span> all;
  for (const Access& write : accesses_to({&buffer, 1}, loop.body, body)) {
    if (!write.writes) continue;
    const Span range = iterations_reaching(write, box, loop.var, body);
    all = all ? joined(*all, range, scope) : range;
  }
  if (!all) return stmt;
  return rebuilt(loop, all->lo ? simplified(maximum(loop.lo, all->lo), scope) : loop.lo,
                 all->hi ? simplified(minimum(loop.hi, all->hi), scope) : loop.hi, loop.body, stmt->where);
}

Expr lies_in_box(const Exprs& cell, const Box& box, const Scope& scope) {
  Expr inside = boolean(true);
  for (size_t dim = 0; dim < box.size(); ++dim) {
    if (box[dim].lo) inside = both(inside, le(box[dim].lo, cell[dim]));
    if (box[dim].hi) inside = both(inside, lt(cell[dim], box[dim].hi));
  }
  return simplified(inside, scope);
}

}  // namespace

Box separable_part(Box box, const Block& producers, Name buffer) {
  if (side_read(producers, buffer) != nullptr) return Box(box.size());
  for_each_stmt(producers, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>(); store != nullptr && store->buffer == buffer)
      open_where_it_strays(box, stmt, buffer, store->indices);
    const auto* loop = stmt.as<Loop>();
    const Exprs* cell = loop != nullptr ? side_read(loop->body, buffer) : nullptr;
    if (cell == nullptr) return;
    for_each_stmt(loop->body, [&](const Stmt& inner) { open_where_it_strays(box, inner, buffer, *cell); });
    for (size_t dim = 0; dim < box.size(); ++dim) {
      const bool known_on_entry =
          !declares(loop->body, [&](Name name) { return mentions((*cell)[dim], name); });
      if (!known_on_entry || carries_state(*loop, buffer)) box[dim] = {};
    }
  });
  return box;
}

Block restricted(const Block& producers, Name buffer, const Box& box, Scope scope) {
  Block result;
  for (const Stmt& stmt : producers) {
    if (!mentions(stmt, buffer) || is_declaration(stmt)) {
      result.push_back(stmt);
    } else if (const auto* store = stmt.as<Store>()) {
      append(
          result,
          guarded(store->buffer == buffer ? lies_in_box(store->indices, box, scope) : boolean(true), {stmt}));
    } else {
      const Stmt header = stmt.as<Loop>() != nullptr ? narrowed(stmt, buffer, box, scope) : stmt;
      result.push_back(map_parts(header, {}, [&](const Block& inner) {
        const Scope inside = scope.inside(header, inner);
        const Exprs* cell = stmt.as<Loop>() != nullptr ? side_read(inner, buffer) : nullptr;
        if (cell == nullptr) return restricted(inner, buffer, box, inside);
        const Expr needed = lies_in_box(*cell, box, inside);
        return guarded(needed, restricted(inner, buffer, box, inside.given(needed)));
      }));
    }
    scope = scope.after(stmt);
  }
  return result;
}

}  // namespace nestsmith
