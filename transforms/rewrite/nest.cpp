#include <nestsmith/ir/analysis/hull.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/nest.h>

namespace nestsmith {
namespace {

bool is_plain_guard(const Site& site) {
  const auto* branch = site.stmt->as<If>();
  return branch != nullptr && branch->else_body.empty();
}

// The lets and guards of `block`, which ends in a loop, around that loop's replacement.
Block around(const Block& block, Block inner) {
  Block result(block.begin(), block.end() - 1);
  const Stmt& last = block.back();
  if (last.as<Loop>() != nullptr) return concatenated(std::move(result), std::move(inner));
  const auto refill = [&](const Block& old) { return old.empty() ? old : around(old, std::move(inner)); };
  result.push_back(map_parts(last, {}, refill));
  return result;
}

// Makes a bound of an inner loop pure, and free of the lets inside the nest.
Result<Expr> detached_bound(Expr bound, const Site& loop, std::string_view suffix, const Outline& outline,
                            Nest& nest) {
  const Name var = loop.loop().var;
  const Expr written = bound;
  const auto cannot_overflow = [&](const Let& let) { return !outline.scope(loop).may_overflow(let.value); };
  bound = with_lets_expanded(bound, loop, *nest.top, cannot_overflow);
  if (std::any_of(nest.top, &loop,
                  [&](const Site& site) { return site.is<Let>() && mentions(bound, name_of(*site.stmt)); })) {
    return unsupported(fmt::format("the bound {} of loop {} may wrap around", written, var));
  }
  if (bound->pure()) {
    const Scope& outside = nest.prelude.scope();
    const Scope inside = nest.uses_own_index(bound) ? nest.scope_within(nest.loops.size()) : outside;
    if (extreme_over(bound, suffix == "_lo" ? Extreme::Least : Extreme::Greatest, outside, inside))
      return bound;
  } else if (!nest.uses_own_index(bound) && !reads_what_changes(bound, {nest.top->stmt, 1}) &&
             is_safe_to_evaluate(bound, nest.prelude.scope())) {
    return nest.prelude.pinned(bound, var, suffix);
  }
  return unsupported(fmt::format("the bound {} of loop {} cannot be worked out ahead of loop {}", written,
                                 var, nest.loops[0].var));
}

Verdict check_directly_nested(const Site& outer, const Site& inner, const Site& top) {
  const Name a = outer.loop().var;
  const Name b = inner.loop().var;
  if (!outer.encloses(inner)) return unsupported(fmt::format("loops {} and {} are not nested", a, b)).error();
  const Site* nested = perfectly_nested_in(outer);
  if (nested == nullptr) {
    return unsupported(fmt::format("loop {} holds more than loop {}", a, b), fmt::format("distribute {}", a))
        .error();
  }
  if (nested != &inner) {
    return unsupported(fmt::format("loop {} lies between {} and {}", nested->loop().var, a, b), "name it too")
        .error();
  }
  for (const Site* between = &outer + 1; between != &inner; ++between) {
    const Expr& expr =
        between->is<Let>() ? between->stmt->as<Let>()->value : between->stmt->as<If>()->condition;
    if (reads_what_changes(expr, {top.stmt, 1})) {
      return unsupported(fmt::format("{}, between loops {} and {}, reads what the nest writes", expr, a, b))
          .error();
    }
  }
  return std::nullopt;
}

}  // namespace

const Site* perfectly_nested_in(const Site& loop) {
  for (const Site& site : loop.inside()) {
    const bool last = site.next() == nullptr;
    if (site.is<Loop>() && last) return &site;
    if (!site.is<Let>() && !(last && is_plain_guard(site))) break;
  }
  return nullptr;
}

const Site& outermost_guard(const Site& site) {
  const bool alone = site.parent != nullptr && site.block->size() == 1 && is_plain_guard(*site.parent);
  return alone ? outermost_guard(*site.parent) : site;
}

const Site* following_loop(const Site& loop) {
  const Site* site = &outermost_guard(loop);
  do {
    site = site->next();
  } while (site != nullptr && is_declaration(*site->stmt));
  while (site != nullptr && site->is<If>() && site->descendants > 0) ++site;
  return site != nullptr && site->is<Loop>() ? site : nullptr;
}

Result<const Site*> enclosed_loop(const Outline& outline, Name inner, Name outer) {
  const Result<Sites> sites = outline.loops(std::array{outer, inner});
  if (!sites) return refused(sites);
  if (sites->front()->encloses(*sites->back())) return sites->back();
  return unsupported(fmt::format("loop {} does not enclose loop {}", outer, inner));
}

Nest single_loop(const Outline& outline, const Site& loop) {
  Nest nest{&loop, {outline, loop}};
  Loop& header = nest.loops.emplace_back(nest.prelude.with_safe_bounds(loop.loop()));
  nest.body = std::exchange(header.body, {});
  return nest;
}

Result<Nest> perfect_nest(const Outline& outline, Sites loops) {
  if (loops.size() < 2) return unsupported("it takes two or more loops");
  std::ranges::sort(loops);
  Nest nest = single_loop(outline, *loops[0]);
  for (size_t i = 1; i < loops.size(); ++i) {
    if (Verdict refusal = check_directly_nested(*loops[i - 1], *loops[i], *loops[0]))
      return std::unexpected(*refusal);
    const Loop& loop = loops[i]->loop();
    const Result<Expr> lo = detached_bound(loop.lo, *loops[i], "_lo", outline, nest);
    const Result<Expr> hi = detached_bound(loop.hi, *loops[i], "_hi", outline, nest);
    if (!lo || !hi) return refused(lo ? hi : lo);
    const Loop header{loop.var, *lo, *hi, {}, loop.marks};
    nest.loops.push_back(nest.is_rectangular(header) ? nest.prelude.with_safe_bounds(header) : header);
  }
  nest.body = loops.back()->loop().body;
  for (size_t i = loops.size() - 1; i-- > 0;) nest.body = around(loops[i]->loop().body, std::move(nest.body));
  return nest;
}

Result<Nest> perfect_nest_in_order(const Outline& outline, std::span<const Name> names) {
  const Result<Sites> sites = outline.loops(names);
  if (!sites) return refused(sites);
  Result<Nest> nest = perfect_nest(outline, *sites);
  if (!nest || std::ranges::is_sorted(*sites)) return nest;
  return unsupported("the loops must be named from the outermost in",
                     fmt::format("reorder {}", fmt::join(names, " ")));
}

Expr Nest::hull(size_t k, Extreme which) const {
  return extreme_over(which == Extreme::Least ? loops[k].lo : loops[k].hi, which, prelude.scope(),
                      scope_within(k))
      .value();
}

bool Nest::uses_own_index(const Expr& expr) const {
  return std::ranges::any_of(loops, [&](const Loop& loop) { return mentions(expr, loop.var); });
}

Scope Nest::scope_within(size_t count) const {
  Scope scope = prelude.scope();
  for (const Loop& loop : std::span(loops).first(count)) scope = scope.inside(loop);
  return scope;
}

// Keys grow with the indices, so only iterations that differ in opposite directions can change places.
std::optional<Conflict> Nest::conflict_with_order(const Exprs& keys) const {
  const auto may_reverse = [&](const Access&, const Access&, const Distances& distances) {
    bool may_be_forward = false;
    for (const Loop& loop : loops) {
      const std::optional<int64_t> distance = distances.along(loop.var);
      if (may_be_forward && distance.value_or(-1) < 0) return true;
      if (distance.value_or(0) < 0) return false;
      may_be_forward |= distance != 0;
    }
    return false;
  };
  const auto reverses = [&](const AccessPair& pair) {
    Exprs indices;
    for (const Loop& loop : loops) indices.push_back(variable(loop.var));
    return std::move(pair.ordered_by(indices).also(pair.ordered_by(keys, true)));
  };
  return find_conflict(dependent_accesses(body, scope_within(loops.size())), prelude.scope(),
                       {may_reverse, reverses});
}

Verdict Nest::verdict_on_order(const Exprs& keys) const {
  const std::optional<Conflict> conflict = conflict_with_order(keys);
  if (!conflict) return std::nullopt;
  // A skew helps only where the distances are the same throughout the nest.
  const Distances fixed(conflict->first, conflict->second, prelude.scope());
  const Loop* carrier = nullptr;
  for (const Loop& loop : loops) {
    const int64_t distance = conflict->distance(loop.var).value_or(0);
    if (carrier == nullptr && distance > 0) carrier = &loop;
    if (carrier == nullptr || distance >= 0 || !fixed.along(loop.var)) continue;
    const int64_t step = fixed.along(carrier->var).value_or(1);
    return refusal_for(
        *conflict, fmt::format("skew {} by {} along {}", loop.var, -floor_div(distance, step), carrier->var));
  }
  return refusal_for(*conflict);
}

}  // namespace nestsmith
