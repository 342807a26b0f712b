// Edits that inline, merge, flatten and retype buffers.

#include <nestsmith/fuzz/reducer/edits.h>

namespace nestsmith::fuzz {
namespace {

using SubscriptMap = std::function<Exprs(Exprs)>;

// Every access to `from` goes to `to` instead, whose declaration is replaced.
KernelData redirected(KernelData kernel, Name from, const Buffer& to, const SubscriptMap& subscripts) {
  kernel = map_all_nodes(std::move(kernel), [&](const Expr& node) {
    const auto* read = node.as<Load>();
    if (read != nullptr && read->buffer == from)
      return as_type(node.type(), load(to.name, to.type, subscripts(read->indices)));
    const Exprs* operands = operands_of(node, Op::Cast);
    return operands != nullptr && mentions(node, to.name) ? as_type(node.type(), operands->front()) : node;
  });
  kernel.body = map_statements(kernel.body, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    if (store == nullptr || store->buffer != from) return {stmt};
    return {statement(Store{store->label, to.name, subscripts(store->indices),
                            as_type(loaded(to.type), store->value), store->update})};
  });
  return map_buffers(std::move(kernel),
                     [&](const Buffer& buffer) { return buffer.name == to.name ? to : buffer; });
}

KernelData with_loads_replaced(const KernelData& kernel, Name buffer,
                               const std::function<Expr(const Load&)>& value) {
  return map_all_nodes(kernel, [&](const Expr& node) {
    const auto* read = node.as<Load>();
    return read != nullptr && read->buffer == buffer ? as_type(node.type(), value(*read)) : node;
  });
}

KernelData without_buffer(KernelData kernel, Name buffer) {
  std::erase_if(kernel.arguments, [&](const Buffer& argument) { return argument.name == buffer; });
  kernel.body = map_statements(kernel.body, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    const bool goes =
        store != nullptr ? store->buffer == buffer : stmt.as<Buffer>() != nullptr && name_of(stmt) == buffer;
    return goes ? Block() : Block{stmt};
  });
  return kernel;
}

// With enough cells for both. Subscripts are matched from the last.
KernelData merged(const Kernel& kernel, const Buffer& from, Buffer to) {
  for (size_t back = 1; back <= std::min(from.dims.size(), to.dims.size()); ++back) {
    Expr& dim = to.dims[to.dims.size() - back];
    const Expr& other = from.dims[from.dims.size() - back];
    if (value_at_sizes(*kernel, other) > value_at_sizes(*kernel, dim)) dim = other;
  }
  if (to.role != Role::Tmp && to.role != from.role) to.role = Role::InOut;
  return without_buffer(redirected(*kernel, from.name, to,
                                   [&](Exprs indices) {
                                     indices.insert(indices.begin(), to.dims.size(), integer(0));
                                     return Exprs(indices.end() - std::ssize(to.dims), indices.end());
                                   }),
                        from.name);
}

// What the store would have left in the cell that is read.
Expr forwarded(const Store& store, const Load& read) {
  std::vector<Binding> bindings;
  for (size_t d = 0; d < store.indices.size(); ++d) {
    if (const auto* var = store.indices[d].as<Var>()) bindings.push_back({var->name, read.indices[d]});
  }
  return substitute(store.value, bindings);
}

void remove_buffer(const Outline& outline, const Buffer& buffer, KernelEdits& edits) {
  const auto replace_loads = [&](std::function<Expr(const Load&)> value) {
    edits.emplace_back([&outline, &buffer, value = std::move(value)] {
      return without_buffer(with_loads_replaced(*outline.kernel(), buffer.name, value), buffer.name);
    });
  };
  replace_loads([](const Load&) { return integer(1); });
  if (!buffer.dims.empty()) replace_loads([](const Load& read) { return read.indices.back(); });
  for (const Site& site : outline.sites()) {
    if (site.is<Store>() && site.store().buffer == buffer.name)
      replace_loads([&site](const Load& read) { return forwarded(site.store(), read); });
  }
}

void reshape_buffer(const Outline& outline, const Buffer& buffer, KernelEdits& edits) {
  const auto redeclare = [&](Buffer changed, SubscriptMap subscripts = std::identity()) {
    edits.emplace_back([&outline, changed = std::move(changed), subscripts = std::move(subscripts)] {
      return redirected(*outline.kernel(), changed.name, changed, subscripts);
    });
  };
  for (size_t d = 0; d < buffer.dims.size(); ++d) {
    const auto without_dim = [d](Exprs list) {
      list.erase(list.begin() + d);
      return list;
    };
    redeclare({buffer.name, buffer.type, without_dim(buffer.dims), buffer.role}, without_dim);
  }
  for (const Type type : {Type::I64, Type::I32, Type::F32, Type::F64}) {
    if (type != buffer.type) redeclare({buffer.name, type, buffer.dims, buffer.role});
  }
  if (buffer.role == Role::InOut) {
    for (const Role role : {Role::In, Role::Out}) redeclare({buffer.name, buffer.type, buffer.dims, role});
  }
}

KernelData with_tmp_as_argument(KernelData kernel, const Buffer& tmp) {
  kernel.body = map_statements(kernel.body, [&](const Stmt& stmt) {
    return stmt.as<Buffer>() != nullptr && name_of(stmt) == tmp.name ? Block() : Block{stmt};
  });
  kernel.arguments.push_back({tmp.name, tmp.type, tmp.dims, Role::InOut});
  return kernel;
}

}  // namespace

void merge_buffers(const Outline& outline, KernelEdits& edits) {
  const std::vector<const Buffer*> buffers = buffers_of(outline);
  for (const Buffer* buffer : buffers) {
    remove_buffer(outline, *buffer, edits);
    if (buffer->role == Role::Tmp)
      edits.emplace_back([&outline, buffer] { return with_tmp_as_argument(*outline.kernel(), *buffer); });
  }
  for (const Buffer* from : buffers) {
    for (const Buffer* to : buffers) {
      if (from != to)
        edits.emplace_back([&outline, from, to] { return merged(outline.kernel(), *from, *to); });
    }
  }
  for (const Buffer* buffer : buffers) reshape_buffer(outline, *buffer, edits);
}

}  // namespace nestsmith::fuzz
