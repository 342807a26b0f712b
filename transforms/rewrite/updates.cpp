#include <nestsmith/transforms/rewrite/updates.h>

#include <algorithm>

namespace nestsmith {
namespace {

// For integers, `x + a - b` without its x.
Expr without_summand(const Expr& sum, const Expr& cell) {
  const auto* apply = sum.as<Apply>();
  if (apply == nullptr || (apply->op != Op::Add && apply->op != Op::Sub)) return {};
  const Expr& last = apply->args[1];
  if (apply->args[0] == cell) return apply->op == Op::Add ? last : -last;
  const Expr rest = without_summand(apply->args[0], cell);
  return rest ? operation(apply->op, {rest, last}) : Expr();
}

}  // namespace

Expr cell_of(const Store& store) { return load(store.buffer, store.value.type(), store.indices); }

Store as_update(Store store) {
  const auto* apply = store.value.as<Apply>();
  if (apply == nullptr || std::ranges::count(update_ops, apply->op) == 0) return store;
  const Expr cell = cell_of(store);
  const Op op = apply->op;
  const bool is_extreme = op == Op::Min || op == Op::Max;
  const bool is_exact = !is_float(cell.type());
  const bool commutes = is_extreme ? is_exact : op != Op::Sub && op != Op::Div;
  const size_t usual = is_extreme ? 1 : 0;
  for (const size_t side : {usual, 1 - usual}) {
    if (apply->args[side] == cell && (side == usual || commutes))
      return {store.label, store.buffer, store.indices, apply->args[1 - side], op};
  }
  const Expr rest = is_exact ? without_summand(store.value, cell) : Expr();
  return rest ? Store{store.label, store.buffer, store.indices, rest, Op::Add} : store;
}

}  // namespace nestsmith
