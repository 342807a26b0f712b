// Lowering of the loops that run on threads. The loop becomes an entry point of its own, which runs a share
// of the iterations. The kernel's body hands it what it captures: scalars by value, and buffers by pointer.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {

// The names from outside the loop that its body uses, sizes excepted.
std::vector<Name> Lowering::captured_by(const Loop& loop) const {
  std::vector<Name> captured;
  NameMap<bool> seen;
  const auto note = [&](Name name) {
    if (!std::exchange(seen[name], true) && names_.find(name) != nullptr && kernel_->size(name) == nullptr)
      captured.push_back(name);
  };
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) note(store->buffer);
    for_each_expr(stmt, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        if (const auto* var = node.as<Var>()) note(var->name);
        if (const auto* read = node.as<Load>()) note(read->buffer);
      });
    });
  });
  return captured;
}

void Lowering::lower_threaded_loop(const Loop& loop, const Value& lo, const Value& hi) {
  const std::vector<Name> captured = captured_by(loop);
  const size_t inputs = share_bound_cells + captured.size();
  const int64_t offset = reserve(static_cast<int64_t>(8 * inputs));
  Address cell{.base = selector_.offset_pointer(no_reg, selector_.integer({Type::I64}, offset), 1)};
  const auto pass = [&](const Value& value) {
    selector_.store(stored_as(value.type), cell, values_.in_register(value));
    cell.disp += 8;
  };
  pass(lo);
  pass(hi);
  for (const Name name : captured) {
    const auto& [value, storage] = *names_.find(name);
    pass(storage != nullptr ? Value::scalar(Type::I64, pointer_to(*storage)) : value);
    if (storage != nullptr) selector_.lend(storage->id);
  }
  std::vector<ThreadedLoop>& loops = shared_.program.threaded_loops;
  selector_.launch(static_cast<uint32_t>(loops.size()));
  loops.push_back({.inputs_offset = offset,
                   .inputs = inputs,
                   .grain = static_cast<uint64_t>(std::max(loop.marks.vector, 1)),
                   .budget_site = add_site({.kind = Fault::Kind::Budget})});
  shared_.shares.push_back(Lowering(shared_, FunctionKind::Share).share_of(loop, *this, captured));
}

MachineFunction Lowering::share_of(const Loop& loop, const Lowering& outside,
                                   std::span<const Name> captured) && {
  scope_ = outside.scope_;
  stmt_ = outside.stmt_;
  reserve(static_cast<int64_t>(8 * (share_bound_cells + captured.size())));
  const auto input = [&](size_t index, Type type) {
    return Value::scalar(type, selector_.load(stored_as(type), workspace_cell(input_offset(index))));
  };
  for (size_t i = 0; i < captured.size(); ++i) {
    const auto& [value, storage] = *outside.names_.find(captured[i]);
    if (storage != nullptr) {
      declare(*storage->buffer, input_offset(share_bound_cells + i), true);
    } else {
      names_[captured[i]].value =
          value.is_integer_constant() ? value : input(share_bound_cells + i, value.type);
    }
  }
  const Value lo = input(0, Type::I64);
  lower_iterations(loop, lo, input(1, Type::I64));
  return std::move(builder_).finish(kind_);
}

}  // namespace nestsmith::native
