#include <nestsmith/ir/analysis/hull.h>
#include <nestsmith/ir/verify.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>
#include <nestsmith/transforms/rewrite/storage.h>

#include <algorithm>

namespace nestsmith {
namespace {

// A bound with more nodes than this costs more than the cells that it saves.
constexpr uint32_t largest_bound = 80;
constexpr int64_t largest_padded_extent = 4096;
constexpr int64_t most_padded_cells = int64_t{1} << 22U;

// The lower or the higher of two ends; null if either is.
Expr outer_end(Op op, const Expr& a, const Expr& b, const Scope& scope) {
  if (!a || !b) return {};
  if (const std::optional<int64_t> gap = (a - b).as_int()) return (*gap < 0) == (op == Op::Min) ? a : b;
  const Expr end = simplified(operation(op, {a, b}), scope);
  return end->size <= largest_bound ? end : Expr();
}

}  // namespace

Span span_of(const Expr& index, const Scope& outer, const Scope& inner) {
  const auto end = [&](Extreme which, int64_t past) {
    const std::optional<Expr> bound = extreme_over(index, which, outer, inner, largest_padded_extent);
    if (!bound) return Expr();
    return is_moderate(*bound, outer) ? simplified(*bound + past, outer) : Expr();
  };
  return {end(Extreme::Least, 0), end(Extreme::Greatest, 1)};
}

Span joined(const Span& a, const Span& b, const Scope& scope) {
  return {outer_end(Op::Min, a.lo, b.lo, scope), outer_end(Op::Max, a.hi, b.hi, scope)};
}

Box box_of(const Accesses& accesses, const Buffer& buffer, const Scope& scope) {
  Box box(buffer.dims.size());
  for (size_t dim = 0; dim < box.size(); ++dim) {
    const Access* previous = nullptr;
    for (const Access& access : accesses) {
      const Expr& index = (*access.indices)[dim];
      if (previous != nullptr && (*previous->indices)[dim] == index) continue;
      const Span span = span_of(index, scope, access.scope);
      box[dim] = previous == nullptr ? span : joined(box[dim], span, scope);
      previous = &access;
    }
  }
  return box;
}

std::optional<Expr> capacity_for(const Expr& extent, const Scope& scope, const Scope& top) {
  if (const std::optional<int64_t> number = extent.as_int()) return integer(std::max<int64_t>(*number, 0));
  if (const std::optional<int64_t> most = constant_bound(extent, scope, largest_padded_extent))
    return integer(*most);
  const std::optional<Expr> bound =
      extreme_over(extent, Extreme::Greatest, top, scope, largest_padded_extent);
  return bound ? std::optional(simplified(*bound, top)) : std::nullopt;
}

Exprs Window::offsets_of(Exprs cell) const {
  for (size_t dim = 0; dim < cell.size(); ++dim) {
    if (origins[dim].as_int() != 0) cell[dim] = cell[dim] - origins[dim];
  }
  return cell;
}

Window window_on(const Box& box, const Buffer& buffer, const Scope& scope, const Scope& top) {
  Window window;
  int64_t padded_cells = 1;
  for (size_t dim = 0; dim < box.size(); ++dim) {
    const Expr& whole = buffer.dims[dim];
    const Expr lo = box[dim].lo ? box[dim].lo : integer(0);
    const Expr hi = box[dim].hi ? box[dim].hi : whole;
    const Span span{simplified(maximum(lo, integer(0)), scope), simplified(minimum(hi, whole), scope)};
    const Expr needed = capacity_for(hi - lo, scope, top).value_or(whole);
    const int64_t fixed = needed.as_int().value_or(most_padded_cells + 1);
    window.spans.push_back(span);
    if (top.proves_le(whole, needed)) {
      window.origins.push_back(integer(0));
      window.capacities.push_back(whole);
    } else if (fixed <= most_padded_cells / padded_cells) {
      // A fixed shape can live in registers, so it is kept even where it overhangs.
      padded_cells *= std::max<int64_t>(fixed, 1);
      window.origins.push_back(lo);
      window.capacities.push_back(needed);
    } else {
      window.origins.push_back(span.lo);
      window.capacities.push_back(simplified(minimum(needed, whole), top));
    }
  }
  return window;
}

BoxNest::BoxNest(const Outline& outline, const std::string& stem, const Window& window, Scope outside)
    : scope(std::move(outside)) {
  for (size_t dim = 0; dim < window.spans.size(); ++dim) {
    const Expr& origin = window.origins[dim];
    // Taking the origin into a `min` or a `max` leaves a bound that intervals can follow.
    const auto offset_of = [&](const Expr& end, Op op) {
      Expr offset;
      for (const Expr& part : chain_of(end, op))
        offset = offset ? operation(op, {offset, part - origin}) : part - origin;
      return end == origin ? integer(0) : simplified(offset, scope);
    };
    const Loop& loop = loops_.emplace_back(Loop{fresh_name(outline, stem + std::to_string(dim)),
                                                offset_of(window.spans[dim].lo, Op::Max),
                                                offset_of(window.spans[dim].hi, Op::Min)});
    offsets.push_back(variable(loop.var));
    cell.push_back(origin + offsets.back());
    scope = scope.inside(loop);
  }
}

Block BoxNest::around(Block body) const { return nested(loops_, std::move(body)); }

Block with_cells_mapped(std::span<const Stmt> region, Name from, Name to, Scope scope, const CellMap& map) {
  const ExprMap map_loads = [&](const Expr& expr) {
    if ((expr->mentions & from.bit()) == 0) return expr;
    Expr mapped = map_children(expr, map_loads);
    const auto* read = mapped.as<Load>();
    return read != nullptr && read->buffer == from ? load(to, expr.type(), map(read->indices, scope))
                                                   : mapped;
  };
  Block result;
  result.reserve(region.size());
  for (const Stmt& stmt : region) {
    const auto map_block = [&](const Block& inner) {
      return with_cells_mapped(inner, from, to, scope.inside(stmt, inner), map);
    };
    Stmt mapped = (stmt->mentions & from.bit()) == 0 ? stmt : map_parts(stmt, map_loads, map_block);
    if (const auto* store = mapped.as<Store>(); store != nullptr && store->buffer == from) {
      mapped = statement(Store{store->label, to, map(store->indices, scope), store->value, store->update},
                         stmt->where);
    }
    result.push_back(std::move(mapped));
    scope = scope.after(stmt);
  }
  return result;
}

Kernel with_new_layout(const Outline& outline, const Site& site, Exprs dims, const CellMap& map) {
  const Buffer& old = site.buffer();
  const Stmt declaration =
      declared({old.name, old.type, std::move(dims)}, outline.kernel(), (*site.stmt)->where);
  Block uses = with_cells_mapped(site.rest(), old.name, old.name, outline.scope(site).after(*site.stmt), map);
  return outline.replace(site, concatenated({declaration}, std::move(uses)), site.rest().size() + 1);
}

Stmt declared(Buffer tmp, const Kernel& kernel, Location where) {
  verify_rank(tmp);
  shape_of(kernel, tmp);
  return statement(std::move(tmp), where);
}

Kernel for_each_tmp(const Outline& outline,
                    const std::function<Result<Kernel>(const Outline&, Name)>& rewrite) {
  std::optional<Outline> rewritten;
  for (const Site& site : outline.sites()) {
    if (!site.is<Buffer>()) continue;
    const Outline& current = rewritten ? *rewritten : outline;
    const Result<Kernel> result = rewrite(current, site.buffer().name);
    if (result) rewritten.emplace(*result);
  }
  return (rewritten ? *rewritten : outline).kernel();
}

}  // namespace nestsmith
