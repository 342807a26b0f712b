#include <nestsmith/backends/native/lower/vector_plan.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {
namespace {

constexpr int64_t most_cells_per_lane = int64_t{1} << 16U;
// Each try reads the whole body.
constexpr int most_reductions_tried = 16;

}  // namespace

std::optional<Op> reordering_operator(const Store& store, Type element) {
  if (!store.update || is_float(element) || store.update == Op::Div) return std::nullopt;
  if (is_narrow(element) && (store.update == Op::Min || store.update == Op::Max)) return std::nullopt;
  return store.update == Op::Sub ? Op::Add : store.update;
}

bool is_repeatable(const Loop& loop) {
  NameMap<bool> is_local;
  std::vector<Name> written;
  bool repeatable = true;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    repeatable &= !stmt->has_loop;
    if (const auto* tmp = stmt.as<Buffer>()) is_local[tmp->name] = true;
    const auto* store = stmt.as<Store>();
    if (store == nullptr || is_local[store->buffer]) return;
    repeatable &= !store->update && !std::ranges::contains(written, store->buffer);
    if (repeatable) written.push_back(store->buffer);
  });
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) {
      repeatable =
          repeatable && std::ranges::none_of(written, [&](Name name) { return mentions(expr, name); });
    });
  });
  return repeatable;
}

VectorPlan::VectorPlan(const Loop& loop, const Scope& scope) : loop_(&loop) {
  declare(loop.var, true);
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) {
      consider_reduction(*store, loop, scope);
    } else if (const auto* let = stmt.as<Let>()) {
      declare(let->name, varies(let->value));
    } else if (const auto* inner = stmt.as<Loop>()) {
      feasible_ &= !varies(inner->lo) && !varies(inner->hi);
      declare(inner->var, false);
    } else if (const auto* buffer = stmt.as<Buffer>()) {
      feasible_ &= cells_in(shape_of(scope.kernel(), *buffer)) <= most_cells_per_lane;
      declare(buffer->name, true);
    }
  });
  runs_backward_ = all_walk_down(scope);
}

bool VectorPlan::all_walk_down(const Scope& scope) const {
  std::optional<Scope> inside;
  const auto walks_down = [&](Name buffer, const Exprs& indices) {
    if (indices.empty() || !mentions(indices.back(), loop_->var)) return false;
    for (const Term& term : terms_of(indices.back()).terms) {
      if (varies(term.atom) && (term.factor != -1 || term.atom != variable(loop_->var))) return false;
    }
    if (!inside) inside = scope.inside(*loop_);
    for (size_t dim = 0; dim < indices.size(); ++dim) {
      if (dim + 1 < indices.size() && varies(indices[dim])) return false;
      if (!inside->proves_in_bounds(indices[dim], scope.buffer(buffer)->dims[dim])) return false;
    }
    return true;
  };
  return std::ranges::all_of(loop_->body, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    bool suits = store != nullptr && !store->value->has_call && walks_down(store->buffer, store->indices);
    if (!suits) return false;
    for_each_node(store->value, [&](const Expr& node) {
      if (const auto* read = node.as<Load>(); read != nullptr && varies(node))
        suits = suits && walks_down(read->buffer, read->indices);
    });
    return suits;
  });
}

void VectorPlan::declare(Name name, bool varying) {
  locals_[name] = varying ? Local::Varying : Local::Uniform;
  if (varying) varying_bits_ |= name.bit();
}

template <class Wanted>
bool VectorPlan::mentions_local(const Expr& expr, uint64_t bits, const Wanted& wanted) const {
  if ((expr->mentions & bits) == 0) return false;
  const auto* var = expr.as<Var>();
  const auto* read = expr.as<Load>();
  if (var != nullptr || read != nullptr) {
    const Local* local = locals_.find(var != nullptr ? var->name : read->buffer);
    if (local != nullptr && wanted(*local)) return true;
  }
  bool found = false;
  for_each_child(expr, [&](const Expr& child) { found = found || mentions_local(child, bits, wanted); });
  return found;
}

bool VectorPlan::varies(const Expr& expr) const {
  return mentions_local(expr, varying_bits_, [](Local local) { return local == Local::Varying; });
}

void VectorPlan::consider_reduction(const Store& store, const Loop& loop, const Scope& scope) {
  if (!store.update || is_float(store.value.type()) || locals_.find(store.buffer) != nullptr) return;
  const Buffer& buffer = *scope.buffer(store.buffer);
  const std::optional<Op> op = reordering_operator(store, buffer.type);
  if (!op) return;
  for (size_t d = 0; d < store.indices.size(); ++d) {
    const Expr& index = store.indices[d];
    const bool fixed =
        index->pure() && !mentions_local(index, ~uint64_t{0}, [](Local /*local*/) { return true; });
    if (!fixed || !scope.proves_in_bounds(index, buffer.dims[d])) return;
  }
  const auto same_cell = [&](const Store* other) {
    return other->buffer == store.buffer && other->indices == store.indices;
  };
  if (std::ranges::any_of(reductions_, same_cell) || ++reductions_tried_ > most_reductions_tried) return;

  bool only_reduced = true;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) { only_reduced &= !mentions(expr, store.buffer); });
    const auto* other = stmt.as<Store>();
    if (other != nullptr && other->buffer == store.buffer)
      only_reduced &= reordering_operator(*other, buffer.type) == op;
  });
  if (only_reduced) reductions_.push_back(&store);
}

}  // namespace nestsmith::native
