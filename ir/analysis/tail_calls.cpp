#include <nestsmith/ir/analysis/tail_calls.h>

namespace nestsmith {

TailCalls::TailCalls(const Function& function) : function_(function.name) {
  int most = count_in(function.body);
  std::optional<Op> best;
  if (is_integer(function.body.type())) {
    for (const Op op : {Op::Add, Op::Mul, Op::BitAnd, Op::BitOr, Op::BitXor, Op::Min, Op::Max}) {
      accumulates_ = op;
      const int count = count_in(function.body);
      if (count > most) best = op;
      most = std::max(most, count);
    }
  }
  accumulates_ = best;
  any_ = most > 0;
}

int TailCalls::count_in(const Expr& expr) const {
  if (!expr->has_call) return 0;
  if (const auto* callee = expr.as<Call>()) return callee->function == function_ ? 1 : 0;
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr) return 0;
  const auto& [op, args] = *apply;
  if (is_lazy(op)) return count_in(args[1]) + (op == Op::Select ? count_in(args[2]) : 0);
  if (op == Op::Sub && accumulates_ == Op::Add) return count_in(args[0]);
  if (op != accumulates_) return 0;
  const int in_second = count_in(args[1]);
  return in_second > 0 ? in_second : count_in(args[0]);
}

}  // namespace nestsmith
