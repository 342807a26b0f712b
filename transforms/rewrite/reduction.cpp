#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/legality.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/private_tmps.h>
#include <nestsmith/transforms/rewrite/reduction.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>

namespace nestsmith {
namespace {

Expr identity_of(Op op, Type type) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  switch (op) {
    case Op::Mul: return real(1, type);
    case Op::BitAnd: return integer(-1, type);
    case Op::Min: return real(infinity, type);
    case Op::Max: return real(-infinity, type);
    default: return real(-0.0, type);
  }
}

bool varies_in(const Expr& expr, const Site& loop) {
  const auto declares_a_part = [&](const Site& site) { return !site.is<Store>() && mentions(expr, name_of(*site.stmt)); };
  return declares_a_part(loop) || std::ranges::any_of(loop.inside(), declares_a_part) ||
         reads_what_changes(expr, {loop.stmt, 1});
}

// A condition, just before the loop, under which the cell exists and has a value; null if there is none to give.
Expr reaching_condition(const Outline& outline, const Site& loop, const Site& store) {
  const Scope& scope = outline.scope(loop);
  const Buffer& buffer = *scope.buffer(store.store().buffer);
  const Exprs& cell = store.store().indices;
  if (is_safe_to_evaluate(load(buffer.name, buffer.type, cell), scope)) return boolean(true);
  const bool pure = std::ranges::all_of(cell, [](const Expr& index) { return index->pure(); });
  if (pure && is_written_before(outline, loop, buffer.name, cell)) return boolean(true);

  Expr reached = boolean(true);
  for (const Site* site = &store; site != &loop; site = site->parent) {
    const auto* around = site->parent->stmt->as<Loop>();
    const auto* branch = site->parent->stmt->as<If>();
    const Expr runs = around != nullptr                   ? lt(around->lo, around->hi)
                      : site->block == &branch->then_body ? branch->condition
                                                          : negation(branch->condition);
    if (varies_in(runs, loop)) return {};
    reached = both(runs, reached);
  }
  return simplified(reached, scope);
}

Name label_for(Name partial, std::string_view suffix) { return Name(partial.str().append(suffix)); }

}  // namespace

Block Reduction::redirected(const Block& body, Name partial, const Exprs& indices) const {
  Block result;
  for (const Stmt& stmt : body) {
    const auto* store = stmt.as<Store>();
    if (store != nullptr && std::ranges::count(labels, store->label) > 0) {

      result.push_back(statement(Store{store->label, partial, indices, store->value, store->update}, stmt->where));
    } else {
      result.push_back(map_parts(stmt, {}, [&](const Block& inner) { return redirected(inner, partial, indices); }));
    }
  }
  return result;
}

Stmt Reduction::start(Name partial, Exprs indices) const {
  return statement(Store{label_for(partial, "_start"), partial, std::move(indices), identity_of(op, type)});
}

Stmt Reduction::merge(Name partial, Exprs indices, Expr value) const {
  return statement(Store{label_for(partial, "_merge"), partial, std::move(indices), std::move(value), op});
}

Stmt Reduction::finish(Expr value) const {
  return statement(Store{label_for(labels.front(), "_finish"), buffer, cell, std::move(value), op});
}

Block Reduction::only_if_reached(Block code) const {
  return reached.as_int() == 1 ? code : Block{statement(If{reached, std::move(code)})};
}

Result<Reduction> reduction_into_one_cell(const Outline& outline, const Site& loop, const Site& site) {
  const Store& store = site.store();
  const Scope& scope = outline.scope(loop);
  const Buffer* buffer = scope.buffer(store.buffer);
  const auto varies = [&](const Expr& index) { return varies_in(index, loop); };
  if (!store.update || store.update == Op::Div) {
    return unsupported(fmt::format("{} is not one of += -= *= &= |= ^= min= max=", store.label));
  }
  if (buffer == nullptr || std::ranges::any_of(store.indices, varies)) {
    return unsupported(fmt::format("{} does not update one cell throughout loop {}", store.label, loop.loop().var));
  }
  const Op op = store.update == Op::Sub ? Op::Add : *store.update;
  Reduction reduction{store.buffer, loaded(buffer->type), op, store.indices};

  const Accesses accesses = accesses_to({&store.buffer, 1}, loop.loop().body, scope.inside(loop.loop()));
  const auto is_member = [&](const Access& access) {
    return access.update() && *access.indices == store.indices && updates_commute(op, *access.update(), Type::I64, true);
  };
  for (const Access& access : accesses) {
    if (is_member(access)) reduction.labels.push_back(name_of(*access.stmt));
  }
  const auto may_meet = [&](const Access& a, const Access& b, const Distances&) { return is_member(a) && !is_member(b); };
  if (find_conflict(accesses, scope, {may_meet, [](const AccessPair&) { return Formula(); }, false})) {
    return unsupported(fmt::format("loop {} also uses {} in other ways", loop.loop().var, cell_text(store.buffer, store.indices)));
  }
  reduction.reached = reaching_condition(outline, loop, site);
  if (!reduction.reached) {
    return unsupported(fmt::format("{} may never run, and then its cell may have no value", store.label));
  }
  return reduction;
}

std::vector<Reduction> reductions_into_one_cell(const Outline& outline, const Site& loop) {
  std::vector<Reduction> reductions;
  for (const Site& site : loop.inside()) {
    if (!site.is<Store>() || !site.store().update) continue;
    const auto same_buffer = [&](const Reduction& known) { return known.buffer == site.store().buffer; };
    if (std::ranges::any_of(reductions, same_buffer)) continue;
    if (Result<Reduction> found = reduction_into_one_cell(outline, loop, site)) reductions.push_back(std::move(*found));
  }
  return reductions;
}

}  // namespace nestsmith
