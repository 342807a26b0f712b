#include <nestsmith/ir/analysis/claims.h>
#include <nestsmith/ir/extremes.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>

#include <numeric>

namespace nestsmith {
namespace {

// Rules give a null expression where they do not apply.

Expr folded(const Apply& apply, Type type) {
  std::array<Scalar, 3> values{};
  for (size_t i = 0; i < apply.args.size(); ++i) {
    const auto* literal = apply.args[i].as<Const>();
    if (literal == nullptr) return {};
    values[i] = literal->value;
  }
  return constant(type, evaluate(apply.op, apply.args.back().type(), values[0], values[1], values[2]));
}

// Compares bits, so that 0.0 and -0.0 differ.
bool is_literal(const Expr& expr, double value) {
  const auto* literal = expr.as<Const>();
  return literal != nullptr && literal->value == convert(Scalar::of(value), Type::F64, expr.type());
}

// For an operator that commutes: the operand beside its identity, or the value that absorbs all others.
Expr without_neutral(const Expr& a, const Expr& b, double identity, std::optional<double> absorbing = {}) {
  for (const auto& [literal, other] : {std::tie(b, a), std::tie(a, b)}) {
    if (absorbing && is_literal(literal, *absorbing)) return literal;
    if (is_literal(literal, identity)) return other;
  }
  return {};
}

Expr of_equal_operands(Op op, const Expr& a) {
  switch (op) {
    case Op::Sub: return is_float(a.type()) ? Expr() : integer(0, a.type());
    case Op::BitXor: return integer(0, a.type());
    case Op::And:
    case Op::BitAnd:
    case Op::Or:
    case Op::BitOr:
    case Op::Min:
    case Op::Max: return a;
    default: return {};
  }
}

Expr without_identity(Op op, const Expr& a, const Expr& b) {
  if (Expr known = a == b ? of_equal_operands(op, a) : Expr()) return known;
  switch (op) {
    case Op::Add: return without_neutral(a, b, -0.0);
    case Op::Mul: return is_float(a.type()) ? without_neutral(a, b, 1) : without_neutral(a, b, 1, 0);
    case Op::Div: return is_literal(b, 1) ? a : Expr();
    case Op::And:
    case Op::BitAnd: return without_neutral(a, b, -1, 0);
    case Op::Or:
    case Op::BitOr: return without_neutral(a, b, 0, -1);
    case Op::BitXor: return without_neutral(a, b, 0);
    case Op::Sub:
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return is_literal(b, 0) ? a : Expr();
    default: return {};
  }
}

// d * (x / d) + x % d is x, unless d is zero.
Expr recombined(const Linear& sum, const Scope& scope) {
  for (const Term& term : sum.terms) {
    const Exprs* parts = operands_of(term.atom, Op::Mod);
    if (parts == nullptr || scope.range((*parts)[1]).lo < 1) continue;
    const Expr& divisor = (*parts)[1];
    const Expr quotient = (*parts)[0] / divisor;
    for (const Expr& multiple : {quotient * divisor, divisor * quotient}) {
      const Linear scaled = terms_of(multiple * term.factor);
      if (scaled.terms.size() == 1 && std::ranges::contains(sum.terms, scaled.terms[0])) {
        return sum_of(sum) + ((*parts)[0] - multiple - term.atom) * term.factor;
      }
    }
  }
  return {};
}

class ExprSimplifier {
 public:
  ExprSimplifier(const Scope& scope, Overflow overflow) : scope_(scope), overflow_(overflow) {}

  [[nodiscard]] Expr visit(const Expr& expr) const {
    if (expr.as<Const>() != nullptr) return expr;
    if (const auto* var = expr.as<Var>()) {
      const Expr* value = is_float(expr.type()) ? nullptr : scope_.let_value(var->name);
      return value != nullptr && (*value)->depth == 1 && (*value)->pure() ? *value : expr;
    }
    if (expr.as<Load>() != nullptr)
      return map_children(expr, [&](const Expr& index) { return simplified(index, scope_); });
    if (expr.as<Call>() != nullptr) {
      return map_children(expr, [&](const Expr& arg) { return simplified(arg, scope_, Overflow::Wraps); });
    }
    const auto* apply = expr.as<Apply>();
    Expr result = apply != nullptr && is_lazy(apply->op)
                      ? lazy(expr, *apply)
                      : map_children(expr, [&](const Expr& child) { return visit(child); });
    const Expr simpler = rewrite(result);
    return simpler ? simpler : result;
  }

 private:
  // Each later operand is simplified knowing that it is needed.
  [[nodiscard]] Expr lazy(const Expr& expr, const Apply& apply) const {
    const Expr test = visit(apply.args[0]);
    if (const std::optional<int64_t> known = test.as_int()) {
      if (apply.op == Op::Select) return visit(apply.args[*known != 0 ? 1 : 2]);
      return (*known != 0) == (apply.op == Op::And) ? visit(apply.args[1]) : test;
    }
    size_t position = 0;
    return map_children(expr, [&](const Expr& operand) {
      return position++ == 0
                 ? test
                 : ExprSimplifier(scope_.at_operand(apply, position - 1), overflow_).visit(operand);
    });
  }

  [[nodiscard]] Expr rewrite(const Expr& expr) const {
    if (const auto* sum = expr.as<Linear>()) {
      const Expr whole = sum->terms.size() > 1 ? recombined(*sum, scope_) : Expr();
      return whole && whole->size < expr->size ? visit(whole) : Expr();
    }
    const auto* apply = expr.as<Apply>();
    if (apply == nullptr) return {};
    if (Expr value = folded(*apply, expr.type())) return value;
    const Exprs& args = apply->args;
    if (args.size() == 1) return unary(apply->op, args[0], expr.type());
    if (args.size() == 3)
      return apply->op == Op::Select && args[1] == args[2] ? args[1] : as_min_or_max(expr);
    if (Expr shorter = without_identity(apply->op, args[0], args[1])) return shorter;
    if (!is_integer(args[0].type())) return {};

    if (is_comparison(apply->op)) {
      const Interval range = scope_.range(expr);
      const std::optional<bool> known =
          expr->pure() || range.is_point() ? scope_.decide(expr, overflow_) : std::nullopt;
      return known ? boolean(*known) : Expr();
    }
    if (apply->op == Op::Min || apply->op == Op::Max) return extreme(expr, apply->op);
    const bool divides = apply->op == Op::Div || apply->op == Op::Mod;
    return divides && expr.type() == Type::I64 && expr->pure() ? division(apply->op, args[0], args[1])
                                                               : Expr();
  }

  [[nodiscard]] Expr unary(Op op, const Expr& operand, Type type) const {
    const Exprs* inner = operands_of(operand, op);
    if (op == Op::Neg || op == Op::Not || op == Op::BitNot) return inner != nullptr ? inner->front() : Expr();
    if (op == Op::Abs && is_integer(type) && scope_.range(operand).lo >= 0) return operand;
    if (op != Op::Cast || inner == nullptr || inner->front().type() != type) return {};
    // A cast there and back changes nothing if the value fits in between.
    const bool fits = is_integer(type) && is_integer(operand.type()) &&
                      scope_.range(inner->front()).within(Interval::of(operand.type()));
    return fits ? inner->front() : Expr();
  }

  // Drops each operand of a chain that another makes needless.
  [[nodiscard]] Expr extreme(const Expr& expr, Op op) const {
    Exprs parts = chain_of(expr, op);
    const size_t count = parts.size();
    const auto covers = [&](const Expr& kept, const Expr& other) {
      const Expr& low = op == Op::Min ? kept : other;
      const Expr& high = op == Op::Min ? other : kept;
      return expr->pure() ? scope_.proves_le(low, high, overflow_)
                          : scope_.range(low).hi <= scope_.range(high).lo;
    };
    // Only the last of a long chain is new: the rest were simplified as an operand.
    constexpr size_t longest_chain = 8;
    for (size_t i = count; i-- > (count > longest_chain ? count - 1 : 0);) {
      const auto needless = [&](const Expr& kept) { return &kept != &parts[i] && covers(kept, parts[i]); };
      if (std::ranges::any_of(parts, needless)) parts.erase(parts.begin() + i);
    }
    if (parts.size() == count) return {};
    return std::accumulate(parts.begin() + 1, parts.end(), parts[0],
                           [&](const Expr& a, const Expr& b) { return operation(op, {a, b}); });
  }

  // Writes the dividend as whole * divisor + rest. If the rest stays within one multiple, the division goes.
  [[nodiscard]] Expr division(Op op, const Expr& dividend, const Expr& divisor) const {
    if (scope_.range(divisor).lo < 1 || !scope_.cannot_wrap(dividend, overflow_)) return {};
    const std::optional<int64_t> number = divisor.as_int();
    Linear rest = terms_of(dividend);
    Linear whole;
    std::erase_if(rest.terms, [&](const Term& term) {
      const Exprs* factors = operands_of(term.atom, Op::Mul);
      if (number && term.factor % *number == 0) {
        whole.terms.push_back({term.factor / *number, term.atom});
      } else if (term.atom == divisor) {
        whole.constant += term.factor;
      } else if (factors != nullptr && std::ranges::contains(*factors, divisor) &&
                 scope_.cannot_wrap(term.atom, overflow_)) {
        whole.terms.push_back({term.factor, (*factors)[(*factors)[0] == divisor ? 1 : 0]});
      } else {
        return false;
      }
      return true;
    });
    if (number) whole.constant = rest.constant / *number;
    if (number) rest.constant %= *number;
    const Expr left = sum_of(rest);
    if (!scope_.cannot_wrap(left, overflow_)) return {};

    const int64_t block = number ? floor_div(scope_.range(left).hi, *number) : 0;
    const bool one_block = number && floor_div(scope_.range(left).lo, *number) == block;
    if (one_block || scope_.proves(both(le(integer(0), left), lt(left, divisor)), overflow_)) {
      const int64_t base = one_block ? block : 0;
      return op == Op::Div ? sum_of(whole) + base : left - divisor * base;
    }
    const Expr reduced = number ? smaller_division(op, left, rest, *number) : Expr();
    if (!reduced && op == Op::Div && whole.terms.empty() && number && rest.constant != 0) return {};
    if (!reduced && left == dividend) return {};
    const Expr result = reduced ? reduced : operation(op, {left, divisor});
    return op == Op::Div ? sum_of(whole) + result : result;
  }

  [[nodiscard]] Expr smaller_division(Op op, const Expr& dividend, const Linear& sum, int64_t divisor) const {
    if (const Exprs* inner = operands_of(dividend, op)) {
      const int64_t first = (*inner)[1].as_int().value_or(0);
      const bool small = first > 0 && first <= limits::size_value && divisor <= limits::size_value;
      if (small && op == Op::Div) return visit((*inner)[0] / (first * divisor));
      if (small && first % divisor == 0) return visit((*inner)[0] % divisor);
    }
    int64_t common = divisor;
    for (const Term& term : sum.terms) common = std::gcd(common, term.factor);
    if (common > 1) {
      Linear scaled = sum;
      for (Term& term : scaled.terms) term.factor /= common;
      scaled.constant = floor_div(sum.constant, common);
      const Expr result = operation(op, {sum_of(scaled), integer(divisor / common)});
      return op == Op::Div ? result : result * common + floor_mod(sum.constant, common);
    }
    // Assumptions and guards can make a division exact.
    const bool may_be_known = op == Op::Mod && !scope_.kernel()->assumptions.empty();
    return may_be_known && scope_.proves(eq(dividend % divisor, integer(0)), overflow_) ? integer(0) : Expr();
  }

  const Scope& scope_;
  Overflow overflow_;
};

}  // namespace

Expr simplified(const Expr& expr, const Scope& scope, Overflow overflow) {
  Expr result = ExprSimplifier(scope, overflow).visit(expr);
  if (ClaimLog* log = ClaimLog::current()) log->simplifications.push_back({scope, expr, result, overflow});
  if (overflow == Overflow::Wraps || result.same_node(expr) || scope.is_index_arithmetic(expr)) return result;
  // Arithmetic that wrapped on a let must not become arithmetic that overflows on a loop variable.
  return scope.may_overflow(result) ? expr : result;
}

std::optional<int64_t> constant_bound(const Expr& index, const Scope& scope, int64_t limit) {
  const Interval range = scope.range(index);
  int64_t lo = std::max<int64_t>(range.lo, 0);
  int64_t hi = std::clamp<int64_t>(range.hi, 0, limit);
  if (lo > limit || !scope.proves_le(index, integer(hi))) return std::nullopt;
  // The first probe is just under the interval's bound, which is most often tight.
  for (int64_t probe = hi - 1; lo < hi; probe = std::midpoint(lo, hi)) {
    if (scope.proves_le(index, integer(probe))) {
      hi = probe;
    } else {
      lo = probe + 1;
    }
  }
  return hi;
}

Expr trip_count(const Expr& lo, const Expr& hi, const Scope& scope) {
  return simplified(maximum(hi - lo, integer(0)), scope);
}

}  // namespace nestsmith
