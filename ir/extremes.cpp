#include <nestsmith/ir/extremes.h>

namespace nestsmith {

Expr as_min_or_max(const Expr& expr) {
  const Exprs* parts = operands_of(expr, Op::Select);
  const auto* test = parts != nullptr ? parts->front().as<Apply>() : nullptr;
  if (test == nullptr || test->op < Op::Lt || test->op > Op::Ge) return {};
  if ((test->op == Op::Le || test->op == Op::Ge) && is_float(expr.type())) return {};
  const Expr& yes = (*parts)[1];
  const Expr& no = (*parts)[2];
  const bool is_in_order = test->args[0] == yes && test->args[1] == no;
  if (!is_in_order && (test->args[0] != no || test->args[1] != yes)) return {};
  const bool takes_less = (test->op == Op::Lt || test->op == Op::Le) == is_in_order;
  return takes_less ? minimum(yes, no) : maximum(yes, no);
}

}  // namespace nestsmith
