#include <nestsmith/backends/c/invariant_loads.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::c {

Exprs invariant_loads(const Loop& loop, const Scope& scope) {
  std::vector<const Store*> stores;
  std::vector<Name> locals;
  Exprs loads;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) {
      stores.push_back(store);
    } else if (stmt.as<If>() == nullptr) {
      locals.push_back(name_of(stmt));
    }
    for_each_expr(stmt, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        if (node.as<Load>() != nullptr && !mentions(node, loop.var) && !std::ranges::contains(loads, node))
          loads.push_back(node);
      });
    });
  });
  const auto is_local = [&](const Expr& expr) {
    return std::ranges::any_of(locals, [&](Name local) { return mentions(expr, local); });
  };
  const Scope inside = scope.inside(loop);
  const auto misses = [&](const Store& store, const Load& read) {
    for (size_t d = 0; store.buffer == read.buffer && d < read.indices.size(); ++d) {
      const Expr& index = store.indices[d];
      if (index->pure() && !is_local(index) && inside.proves(negation(eq(index, read.indices[d]))))
        return true;
    }
    return store.buffer != read.buffer;
  };
  std::erase_if(loads, [&](const Expr& node) {
    const Load& read = *node.as<Load>();
    if (is_local(node) || !stores_to(loop.body, read.buffer)) return true;
    // The loop may not run at all.
    for (size_t d = 0; d < read.indices.size(); ++d) {
      if (!read.indices[d]->pure() ||
          !scope.proves_in_bounds(read.indices[d], scope.buffer(read.buffer)->dims[d]))
        return true;
    }
    return !std::ranges::all_of(stores, [&](const Store* store) { return misses(*store, read); });
  });
  return loads;
}

}  // namespace nestsmith::c
