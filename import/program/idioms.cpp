// Rewrites that keep every bit, and show the steps what C can only spell out.

#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/updates.h>

#include <map>

#include "arithmetic.h"
#include "scalars.h"

namespace nestsmith::c_import {
namespace {

const Store* sole_store(const Block& block) {
  const Store* store = block.size() == 1 ? block[0].as<Store>() : nullptr;
  return store != nullptr && !store->update ? store : nullptr;
}

Stmt as_select(const Stmt& stmt) {
  const auto* branch = stmt.as<If>();
  const Store* yes = branch != nullptr ? sole_store(branch->then_body) : nullptr;
  if (yes == nullptr) return stmt;
  Store merged = *yes;
  if (const Store* no = sole_store(branch->else_body)) {
    if (no->buffer != yes->buffer || !yes->indices.empty()) return stmt;
    merged.value = chosen(branch->condition, yes->value, no->value);
    return statement(merged, stmt->where);
  }
  // The test must have read the cell already, as in `if (e > x) x = e`, or `if (x < 0) x = -x` for a scalar.
  merged.value = chosen(branch->condition, yes->value, cell_of(*yes));
  const bool is_extreme = operands_of(merged.value, Op::Select) == nullptr;
  const auto* test = branch->condition.as<Apply>();
  const auto is_cell = [&](const Expr& side) {
    return side.type() != Type::Bool && side == cast(side.type(), cell_of(*yes));
  };
  const bool tests_scalar = yes->indices.empty() && test != nullptr && is_comparison(test->op) &&
                            std::ranges::any_of(test->args, is_cell);
  return branch->else_body.empty() && (is_extreme || tests_scalar) ? statement(merged, stmt->where) : stmt;
}

Block with_updates(const Block& block, std::map<Name, Type>& cell_types) {
  Block result;
  for (const Stmt& stmt : block) {
    if (const auto* tmp = stmt.as<Buffer>()) cell_types[tmp->name] = tmp->type;
    if (const auto* store = stmt.as<Store>()) {
      Store plain = *store;
      plain.value = without_truncation(plain.value, cell_types.at(plain.buffer));
      result.push_back(statement(as_update(plain), stmt->where));
    } else {
      result.push_back(
          map_parts(stmt, {}, [&](const Block& inner) { return with_updates(inner, cell_types); }));
    }
  }
  return result;
}

}  // namespace

Block with_selects(const Block& block) {
  Block result;
  for (const Stmt& stmt : block) result.push_back(as_select(map_parts(stmt, {}, with_selects)));
  return result;
}

Block with_reductions(const Block& block, const KernelData& kernel) {
  std::map<Name, Type> cell_types;
  for (const Buffer& argument : kernel.arguments) cell_types[argument.name] = argument.type;
  return with_updates(block, cell_types);
}

}  // namespace nestsmith::c_import
