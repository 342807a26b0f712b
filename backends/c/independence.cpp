#include <nestsmith/backends/c/independence.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::c {
namespace {

// Is it `factor * var` plus terms that are the same in every iteration?
bool differs_in_each_iteration(const Expr& index, const Loop& loop, const NameMap<bool>& local) {
  if (!index->pure()) return false;
  bool moves = false;
  bool rest_is_fixed = true;
  for (const Term& term : terms_of(index).terms) {
    if (term.atom == variable(loop.var)) {
      moves = true;
      continue;
    }
    for_each_node(term.atom, [&](const Expr& node) {
      const auto* var = node.as<Var>();
      if (var != nullptr && (var->name == loop.var || local.find(var->name) != nullptr))
        rest_is_fixed = false;
    });
  }
  return moves && rest_is_fixed;
}

}  // namespace

bool vectorizes_at_any_width(const Loop& loop) {
  // In C, all iterations share the memory of a local array.
  bool simple = true;
  NameMap<bool> local;
  std::vector<const Store*> stores;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    const auto* tmp = stmt.as<Buffer>();
    simple &= stmt.as<Loop>() == nullptr && (tmp == nullptr || tmp->dims.empty());
    if (tmp != nullptr || stmt.as<Let>() != nullptr) local[name_of(stmt)] = true;
    if (const auto* store = stmt.as<Store>()) stores.push_back(store);
  });
  if (!simple || loop.marks.parallel || loop.marks.independent) return simple;

  // Otherwise each buffer that is written needs one subscript, the same in all its accesses, that tells
  // iterations apart.
  NameMap<std::pair<size_t, Expr>> keys;
  for (const Store* store : stores) {
    if (local.find(store->buffer) != nullptr) continue;
    const auto key = std::ranges::find_if(
        store->indices, [&](const Expr& index) { return differs_in_each_iteration(index, loop, local); });
    if (key == store->indices.end()) return false;
    keys[store->buffer] = {key - store->indices.begin(), *key};
  }
  const auto check = [&](Name buffer, const Exprs& indices) {
    if (const auto* key = keys.find(buffer)) simple &= indices[key->first] == key->second;
  };
  for (const Store* store : stores) check(store->buffer, store->indices);
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        if (const auto* read = node.as<Load>()) check(read->buffer, read->indices);
      });
    });
  });
  return simple;
}

}  // namespace nestsmith::c
