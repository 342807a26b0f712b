// Lowering of loops that run one iteration at a time. A recurrence such as `A[i] = A[i - 1] + x` would wait
// in each iteration for its own store to reach memory and come back, so the stored value is also kept in a
// variable.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {
namespace {

// Each store that is tried costs a walk over the body.
constexpr size_t longest_body = 8;

// Is it the only store to its buffer, and are the buffer and the subscripts' names from outside the loop?
bool alone_moves_its_buffer(const Store& store, const Loop& loop) {
  bool alone = std::ranges::all_of(store.indices, [](const Expr& index) { return index->pure(); });
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    if (const auto* other = stmt.as<Store>()) alone &= other == &store || other->buffer != store.buffer;
    if (!is_declaration(stmt)) return;
    const Name local = name_of(stmt);
    alone &= local != store.buffer &&
             std::ranges::none_of(store.indices, [&](const Expr& index) { return mentions(index, local); });
  });
  return alone;
}

std::vector<const Exprs*> cells_read(const Block& body, Name buffer) {
  std::vector<const Exprs*> cells;
  for_each_stmt(body, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) {
      if ((expr->mentions & buffer.bit()) == 0) return;
      for_each_node(expr, [&](const Expr& node) {
        if (const auto* read = node.as<Load>(); read != nullptr && read->buffer == buffer)
          cells.push_back(&read->indices);
      });
    });
  });
  return cells;
}

}  // namespace

// The cell that the store wrote in the iteration before, if carrying it is both right and useful.
std::optional<Exprs> Lowering::cell_to_carry(const Store& store, const Loop& loop) const {
  const std::vector<const Exprs*> reads = cells_read(loop.body, store.buffer);
  // If the loop touches no other cell, promote_cells() does better.
  const auto is_stored = [&](const Exprs* cell) { return *cell == store.indices; };
  if (std::ranges::all_of(reads, is_stored) || !alone_moves_its_buffer(store, loop)) return std::nullopt;

  const Buffer& buffer = *storage_of(store.buffer).buffer;
  Exprs previous;
  bool always_moves = false;
  for (const Expr& index : store.indices) {
    previous.push_back(substitute(index, loop.var, variable(loop.var) - 1));
    always_moves |= (index - previous.back()).as_int().value_or(0) != 0;
  }
  const bool stays = previous == store.indices;
  const bool is_read = (stays && store.update) ||
                       std::ranges::any_of(reads, [&](const Exprs* cell) { return *cell == previous; });
  if (is_narrow(buffer.type) || !is_read || !(stays || always_moves)) return std::nullopt;
  const Scope inside = scope_.inside(loop);
  for (size_t d = 0; d < previous.size(); ++d) {
    if (!inside.proves_in_bounds(previous[d], buffer.dims[d])) return std::nullopt;
  }
  return previous;
}

void Lowering::lower_scalar_loop(const Loop& loop, const Value& lo, const Value& hi) {
  const float trips = estimated_trips(loop, values_.add_scaled(hi, lo, -1));
  const bool may_carry = plan_ == nullptr && kernel_->runs(Stage::TmpPromotion) && is_hot(trips) &&
                         loop.body.size() <= longest_body &&
                         std::ranges::none_of(loop.body, [](const Stmt& stmt) { return stmt->has_loop; });
  std::vector<CarriedCell> cells;
  for (const Stmt& stmt : may_carry ? std::span(loop.body) : std::span<const Stmt>()) {
    const auto* store = stmt.as<Store>();
    std::optional<Exprs> indices = store != nullptr ? cell_to_carry(*store, loop) : std::nullopt;
    if (!indices) continue;
    const Override inside(scope_, scope_.inside(loop));
    names_[loop.var].value = lo;
    const Value first = load_from(locate(store->buffer, *indices, false));
    cells.push_back({store, std::move(*indices), builder_.variable_from(values_.in_register(first))});
  }
  const Override carrying(carried_, std::move(cells));
  counted_loop(loop, lo, hi, 1, trips, [&](const Value& index) {
    for (CarriedCell& cell : carried_) {
      if (cell.indices != cell.store->indices) cell.from_last_iteration = builder_.read(cell.variable);
    }
    lower_iteration(loop, index);
  });
}

std::optional<Value> Lowering::carried_value(Name buffer, const Exprs& indices) {
  for (const CarriedCell& cell : carried_) {
    if (cell.store->buffer != buffer || cell.indices != indices) continue;
    return Value::scalar(cell.store->value.type(), cell.from_last_iteration != no_reg
                                                       ? cell.from_last_iteration
                                                       : builder_.read(cell.variable));
  }
  return std::nullopt;
}

// False if the store's value is not carried.
bool Lowering::store_and_carry(const Store& store, const Place& place, const Value& value) {
  const auto cell = std::ranges::find(carried_, &store, &CarriedCell::store);
  if (cell == carried_.end()) return false;
  Value result = value;
  if (store.update) {
    const std::optional<Value> old = carried_value(store.buffer, store.indices);
    result = updated(*store.update, old ? *old : load_from(place), value);
  }
  store_to(place, result);
  builder_.assign(cell->variable, values_.in_register(result));
  return true;
}

}  // namespace nestsmith::native
