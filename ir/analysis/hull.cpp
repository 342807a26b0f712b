#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/analysis/frame.h>
#include <nestsmith/ir/analysis/hull.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

// Rids an expression of one variable, and of loads and calls, by moving each part to its extreme. Gives a
// null expression on failure.
class Relaxation {
 public:
  Relaxation(const Scope& scope, const Frame* variable, int64_t farthest)
      : scope_(scope), variable_(variable), farthest_(farthest) {}

  [[nodiscard]] Expr extreme(const Expr& expr, bool upper) const {
    if (!varies(expr)) return expr;
    Expr result = scope_.cannot_wrap(expr, Overflow::Absent) ? by_shape(expr, upper) : Expr();
    if (result) return result;
    const Interval range = scope_.range(expr);
    const int64_t limit = upper ? range.hi : range.lo;
    return limit >= -farthest_ && limit <= farthest_ ? integer(limit) : Expr();
  }

 private:
  [[nodiscard]] bool varies(const Expr& expr) const {
    return !expr->pure() || (variable_ != nullptr && mentions(expr, variable_->name));
  }

  [[nodiscard]] Expr by_shape(const Expr& expr, bool upper) const {
    if (expr.as<Var>() != nullptr) {
      if (variable_->kind == Frame::Kind::Loop)
        return extreme(upper ? variable_->second - 1 : variable_->first, upper);
      return scope_.may_overflow(variable_->first) ? Expr() : extreme(variable_->first, upper);
    }
    if (const auto* sum = expr.as<Linear>()) {
      Linear moved = *sum;
      for (Term& term : moved.terms) {
        term.atom = extreme(term.atom, upper == (term.factor > 0));
        if (!term.atom) return {};
      }
      return sum_of(moved);
    }
    const auto* apply = expr.as<Apply>();
    return apply != nullptr && apply->args.size() > 1 ? by_operator(*apply, upper) : Expr();
  }

  [[nodiscard]] Expr by_operator(const Apply& apply, bool upper) const {
    const Expr& a = apply.args[apply.args.size() - 2];
    const Expr& b = apply.args.back();
    const auto join = [&](Op op, const Expr& x, const Expr& y) {
      return x && y ? operation(op, {x, y}) : Expr();
    };
    const auto is_fixed_from = [&](const Expr& operand, int64_t lowest) {
      return !varies(operand) && scope_.range(operand).lo >= lowest;
    };
    switch (apply.op) {
      case Op::Add: return join(Op::Add, extreme(a, upper), extreme(b, upper));
      case Op::Sub: return join(Op::Sub, extreme(a, upper), extreme(b, !upper));
      case Op::Select: return join(upper ? Op::Max : Op::Min, extreme(a, upper), extreme(b, upper));
      case Op::Min:
      case Op::Max: {
        const Expr x = extreme(a, upper);
        const Expr y = extreme(b, upper);
        // One operand is enough to bound a minimum from above.
        if ((!x || !y) && upper == (apply.op == Op::Min)) return x ? x : y;
        return join(apply.op, x, y);
      }
      case Op::Mul:
        if (is_fixed_from(a, 0)) return join(Op::Mul, a, extreme(b, upper));
        return is_fixed_from(b, 0) ? join(Op::Mul, extreme(a, upper), b) : Expr();
      case Op::Div: return is_fixed_from(b, 0) ? join(Op::Div, extreme(a, upper), b) : Expr();
      case Op::Mod: return is_fixed_from(b, 1) ? (upper ? b - 1 : integer(0)) : Expr();
      default: return {};
    }
  }

  const Scope& scope_;
  const Frame* variable_;
  int64_t farthest_;
};

}  // namespace

std::optional<Expr> extreme_over(const Expr& index, Extreme which, const Scope& outer, const Scope& inner,
                                 int64_t farthest) {
  const bool upper = which == Extreme::Greatest;
  Expr bound = Relaxation(inner, nullptr, farthest).extreme(with_calls_inlined(index, inner), upper);
  for (const Frame* frame = &inner.frame(); bound && frame->depth > outer.frame().depth;
       frame = frame->parent.get()) {
    if (!frame->name.empty()) bound = Relaxation(inner, frame, farthest).extreme(bound, upper);
  }
  // A float `let` has no frame, and so would have slipped through.
  bool in_scope = static_cast<bool>(bound);
  if (bound) for_each_node(bound, [&](const Expr& node) { in_scope &= !is_float(node.type()); });
  return in_scope ? std::optional(bound) : std::nullopt;
}

}  // namespace nestsmith
