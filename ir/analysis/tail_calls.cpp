#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/analysis/tail_calls.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

class TailSplitter {
 public:
  struct Parts : TailRecursion {
    int calls = 0;
  };

  TailSplitter(const KernelData& kernel, Name function, std::optional<Op> accumulates)
      : kernel_(kernel), function_(function), accumulates_(accumulates) {}

  [[nodiscard]] Parts of(const Expr& expr) const {
    if (const auto* callee = expr.as<Call>(); callee != nullptr && callee->function == function_)
      return {{boolean(true), expr, {}, accumulates_}, 1};
    const auto* apply = expr->has_call ? expr.as<Apply>() : nullptr;
    Parts parts = apply == nullptr ? Parts() : is_lazy(apply->op) ? of_choice(*apply) : of_operation(*apply);
    return parts.calls > 0 ? parts : Parts{{boolean(false), {}, expr, accumulates_}};
  }

 private:
  [[nodiscard]] Parts of_choice(const Apply& apply) const {
    const Expr& test = apply.args[0];
    // A test may be made twice, which must not double the work at each level of a recursion.
    if (may_recurse(kernel_, test)) return {};
    const Parts yes = of(apply.op == Op::Or ? boolean(true) : apply.args[1]);
    const Parts no = of(apply.op == Op::And ? boolean(false) : apply.args.back());
    const auto chosen = [&](const Expr& a, const Expr& b) {
      return !a ? b : !b || (a == b && !test->has_call) ? a : select(test, a, b);
    };
    const Expr goes_on = yes.calls == 0  ? both(negation(test), no.goes_on)
                         : no.calls == 0 ? both(test, yes.goes_on)
                                         : chosen(yes.goes_on, no.goes_on);
    return {{goes_on, chosen(yes.turn, no.turn), chosen(yes.last, no.last), accumulates_},
            yes.calls + no.calls};
  }

  [[nodiscard]] Parts of_operation(const Apply& apply) const {
    const bool subtracts = apply.op == Op::Sub && accumulates_ == Op::Add;
    if (apply.op != accumulates_ && !subtracts) return {};
    Parts parts = subtracts ? Parts() : of(apply.args[1]);
    const Expr other = parts.calls > 0 ? apply.args[0] : subtracts ? -apply.args[1] : apply.args[1];
    if (parts.calls == 0) parts = of(apply.args[0]);
    // In `f(n / 2) * f(n / 2)`, sharing the call saves far more than a loop would.
    bool repeats = false;
    for_each_node(other, [&](const Expr& node) { repeats |= node == parts.turn; });
    if (repeats) return {};
    for (Expr* part : {&parts.turn, &parts.last}) {
      if (*part && parts.calls > 0) *part = operation(*accumulates_, {other, *part});
    }
    return parts;
  }

  const KernelData& kernel_;
  Name function_;
  std::optional<Op> accumulates_;
};

}  // namespace

std::optional<TailRecursion> tail_recursion_of(const KernelData& kernel, const Function& function) {
  // The parts are a little larger than the body, and must be within the limits too.
  if (function.body->depth > limits::expression_depth / 4 || function.body->size > limits::kernel_nodes / 4)
    return std::nullopt;
  TailSplitter::Parts best = TailSplitter(kernel, function.name, std::nullopt).of(function.body);
  for (const Op op : {Op::Add, Op::Mul, Op::BitAnd, Op::BitOr, Op::BitXor, Op::Min, Op::Max}) {
    if (!is_integer(function.body.type())) break;
    TailSplitter::Parts parts = TailSplitter(kernel, function.name, op).of(function.body);
    if (parts.calls > best.calls) best = std::move(parts);
  }
  return best.calls > 0 ? std::optional<TailRecursion>(best) : std::nullopt;
}

}  // namespace nestsmith
