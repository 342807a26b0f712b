#include <nestsmith/backends/c/tmps_as_lets.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::c {

Block with_tmps_as_lets(const Block& block, const std::function<Name(Name)>& fresh) {
  if (std::ranges::any_of(block, [](const Stmt& stmt) { return stmt->depth > 1; })) return block;
  NameMap<Expr> values;  // a tmp that was never written may hold anything
  const ExprMap with_values = [&](const Expr& expr) {
    const auto* read = expr.as<Load>();
    const Expr* value = read != nullptr ? values.find(read->buffer) : nullptr;
    return value != nullptr ? *value : map_children(expr, with_values);
  };
  Block result;
  for (const Stmt& stmt : block) {
    const auto* tmp = stmt.as<Buffer>();
    const auto* store = stmt.as<Store>();
    if (tmp != nullptr && tmp->dims.empty() && tmp->type == Type::I32) {
      values[tmp->name] = integer(0, Type::I32);
    } else if (store != nullptr && values.find(store->buffer) != nullptr) {
      const Let let{fresh(store->buffer), with_values(stored_value(*store, load(store->buffer, Type::I32)))};
      values[store->buffer] = variable(let.name, Type::I32);
      result.push_back(statement(let, stmt->where));
    } else {
      result.push_back(map_parts(stmt, with_values, {}));
    }
  }
  return result;
}

}  // namespace nestsmith::c
