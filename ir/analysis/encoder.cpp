#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/analysis/encoder.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

constexpr int shared_instance = -1;

template <class Visit>
void for_each_in_chain(const Expr& expr, Op op, const Visit& visit) {
  if (const Exprs* operands = operands_of(expr, op)) {
    for (const Expr& operand : *operands) for_each_in_chain(operand, op, visit);
  } else {
    visit(expr);
  }
}

Formula comparison(Op op, bool holds, const Affine& a, const Affine& b) {
  Formula result;
  if (op == Op::Eq || op == Op::Ne) {
    if ((op == Op::Eq) == holds) return std::move(result.equal(a, b));
    return std::move(result.one_of(alternatives(Formula().less(a, b), Formula().less(b, a))));
  }
  const bool upward = (op == Op::Lt || op == Op::Le) == holds;
  const bool strict = (op == Op::Lt || op == Op::Gt) == holds;
  return std::move(result.at_most(upward ? a : b, (upward ? b : a) + (strict ? -1 : 0)));
}

}  // namespace

Encoder::Encoder(const Frame& shared, Sizes sizes, Overflow facts)
    : shared_(shared), sizes_(sizes), overflow_in_facts_(facts) {
  known_.reserve(16);
  facts_.nonnegative.reserve(32);
  if (sizes == Sizes::Current) return;
  for (const Expr& assumption : shared.top->kernel->assumptions) {
    require(condition(assumption, true, {&shared, shared_instance}, Overflow::Absent));
  }
}

int Encoder::owner(const Frame* declaration, Instance at) const {
  return declaration == nullptr || declaration->depth <= shared_.depth ? shared_instance : at.number;
}

// The instance throughout which `expr` keeps one value; nothing if it reads memory that may change.
std::optional<int> Encoder::owner(const Expr& expr, Instance at) const {
  std::optional<int> result = shared_instance;
  for_each_node(expr, [&](const Expr& node) {
    if (const auto* read = node.as<Load>()) {
      const Buffer* buffer = at.frame->buffer(read->buffer);
      if (buffer == nullptr || buffer->role != Role::In) result.reset();
    } else if (const auto* var = node.as<Var>(); var != nullptr && result) {
      if (is_float(node.type()) || owner(at.frame->find(var->name), at) != shared_instance)
        result = at.number;
    }
  });
  return result;
}

void Encoder::assume_reached(Instance at) {
  for (const Frame* frame = at.frame->nearest_control(); frame != nullptr; frame = frame->control) {
    if (frame->depth <= shared_.depth && shared_reached_) break;
    if (frame->kind == Frame::Kind::Loop) {
      named(frame->name, Type::I64, at);
    } else {
      require(condition(frame->first, frame->holds, at, std::max(frame->overflow, overflow_in_facts_)));
    }
  }
  shared_reached_ = true;
}

Solution Encoder::solve(Effort effort) const {
  return nestsmith::solve(facts_, variables_,
                          products_.empty() ? effort : std::max(effort, Effort::Moderate));
}

bool Encoder::is_real(std::span<const int64_t> point) const {
  return exact_ && std::ranges::all_of(products_, [&](const Product& p) {
           __int128_t exact = 0;
           return !__builtin_mul_overflow(p.a.at(point), p.b.at(point), &exact) &&
                  exact == p.result.at(point);
         });
}

Affine Encoder::value(const Expr& expr, Instance at, Overflow overflow) {
  return encode(expr, at, overflow).affine;
}

Encoder::Value Encoder::encode(const Expr& expr, Instance at, Overflow overflow) {
  if (const std::optional<int64_t> number = expr.as_int())
    return {Affine::number(*number), {*number, *number}};
  if (const auto* var = expr.as<Var>()) return named(var->name, expr.type(), at);
  if (const auto* sum = expr.as<Linear>()) {
    Affine total = Affine::number(sum->constant);
    IntervalSum bounds(sum->constant);
    for (const Term& term : sum->terms) {
      const Value atom = encode(term.atom, at, overflow);
      total.add(atom.affine, term.factor);
      bounds.add(term.factor, atom.range);
    }
    const std::optional<Interval> range = bounds.result(Type::I64);
    if (range || (overflow == Overflow::Absent && at.frame->is_index_arithmetic(expr))) {
      return {std::move(total), range.value_or(Interval{})};
    }
  }
  const std::optional<int> instance = owner(expr, at);
  for (const Known& known : known_) {
    if (known.instance == instance && known.expr == expr) return known.value;
  }
  Value result = nonlinear(expr, at, overflow);
  if (instance) known_.push_back({{}, expr, *instance, result});
  return result;
}

Encoder::Value Encoder::named(Name name, Type type, Instance at) {
  const Frame* frame = at.frame->find(name);
  const int instance = owner(frame, at);
  for (const Known& known : known_) {
    if (known.name == name && known.instance == instance) return known.value;
  }
  Value result;
  if (frame != nullptr) {
    result = declare(*frame, at);
  } else if (const Size* size = shared_.top->kernel->size(name); size == nullptr) {
    result = unknown(Interval::of(type));
  } else if (sizes_ == Sizes::Current) {
    result = {Affine::number(size->value), {size->value, size->value}};
  } else {
    result = {new_variable(), {1, limits::size_value}};
    facts_.less({}, result.affine);
    facts_.one_of(alternatives(Formula().at_most(result.affine, Affine::number(limits::size_value))));
  }
  known_.push_back({name, {}, instance, result});
  return result;
}

Encoder::Value Encoder::declare(const Frame& frame, Instance at) {
  if (frame.kind == Frame::Kind::Let) {
    return --fuel_ < 0 ? unknown(frame.range) : encode(frame.first, at, Overflow::Wraps);
  }
  Value index{new_variable(), frame.range};
  for_each_in_chain(frame.first, Op::Max,
                    [&](const Expr& lo) { facts_.at_most(value(lo, at, overflow_in_facts_), index.affine); });
  for_each_in_chain(frame.second, Op::Min,
                    [&](const Expr& hi) { facts_.less(index.affine, value(hi, at, overflow_in_facts_)); });
  return index;
}

Encoder::Value Encoder::unknown(Interval range) {
  exact_ = false;
  Value result{new_variable(), range};
  // Far limits rarely matter, and the farthest would overflow the solver.
  for (const bool upper : {false, true}) {
    const int64_t limit = upper ? range.hi : range.lo;
    if (!Interval{limit, limit}.within({-(int64_t{1} << 40), int64_t{1} << 40})) continue;
    Formula bound;
    bound.at_most(upper ? result.affine : Affine::number(limit),
                  upper ? Affine::number(limit) : result.affine);
    if (std::abs(limit) < limits::size_value) {
      require(std::move(bound));
    } else {
      facts_.one_of(alternatives(bound));
    }
  }
  return result;
}

std::optional<Expr> Encoder::see_through(const Expr& expr, Instance at) {
  if (const auto* callee = expr.as<Call>()) {
    const KernelData& kernel = *shared_.top->kernel;
    const Function* function = kernel.function(callee->function);
    const bool small =
        function != nullptr && int64_t{function->body->size} * expr->size < limits::expression_depth;
    if (small && --fuel_ >= 0 && !may_recurse(kernel, callee->function)) return inlined(kernel, *callee);
  } else if (const auto* var = expr.as<Var>()) {
    const Frame* frame = at.frame->find(var->name);
    if (frame != nullptr && --fuel_ >= 0) return frame->first;
  }
  return std::nullopt;
}

Encoder::Value Encoder::nonlinear(const Expr& expr, Instance at, Overflow overflow) {
  if (const auto* apply = expr.as<Apply>(); apply != nullptr && !is_float(apply->args.back().type())) {
    if (std::optional<Value> result = arithmetic(expr, *apply, at, overflow)) return std::move(*result);
  } else if (const std::optional<Expr> body = see_through(expr, at)) {
    return encode(*body, at, Overflow::Wraps);
  }
  return unknown(at.frame->range_of(expr));
}

std::optional<Encoder::Value> Encoder::arithmetic(const Expr& expr, const Apply& apply, Instance at,
                                                  Overflow overflow) {
  const Exprs& args = apply.args;
  if (expr.type() == Type::Bool) {
    return chosen(expr, {Affine::number(1), {1, 1}}, {Affine::number(0), {0, 0}}, at, overflow);
  }
  if (apply.op == Op::Select) {
    // An arm that is not taken may overflow without an error.
    const Value yes = encode(args[1], at, Overflow::Wraps);
    return chosen(args[0], yes, encode(args[2], at, Overflow::Wraps), at, overflow);
  }
  const Value a = encode(args[0], at, overflow);
  const Value b = args.size() > 1 ? encode(args[1], at, overflow) : Value{};
  const std::optional<Interval> range = interval_of(apply.op, expr.type(), a.range, b.range);
  const bool on_trust =
      apply.op <= Op::Mod && overflow == Overflow::Absent && at.frame->is_index_arithmetic(expr);
  if (!range && !on_trust) return std::nullopt;
  std::optional<Affine> result = operate(apply.op, expr.type(), a, b);
  return result ? Value{std::move(*result), range.value_or(Interval{})} : unknown(range.value_or(Interval{}));
}

// The operation is known not to wrap.
std::optional<Affine> Encoder::operate(Op op, Type type, const Value& a, const Value& b) {
  const auto power_of_two = [&]() -> Value {
    const int64_t power = int64_t{1} << (b.affine.constant & (8 * bytes_of(type) - 1));
    return {Affine::number(power), {power, power}};
  };
  const bool shifts_by_number = b.affine.is_number() && power_of_two().range.lo > 0;
  switch (op) {
    case Op::Cast: return a.affine;
    case Op::Add: return a.affine + b.affine;
    case Op::Sub: return a.affine - b.affine;
    case Op::Neg: return a.affine * -1;
    case Op::BitNot: return a.affine * -1 + -1;
    case Op::Mul: return product(a.affine, b.affine);
    case Op::Div:
    case Op::Mod: return divide(op, a, b);
    case Op::Min:
    case Op::Max: return extreme(op == Op::Max, a.affine, b.affine);
    case Op::Abs: return extreme(true, a.affine, a.affine * -1);
    case Op::Shl:
      return shifts_by_number ? std::optional(product(a.affine, power_of_two().affine)) : std::nullopt;
    case Op::UShr:
    case Op::Shr:
      if (!shifts_by_number || (op == Op::UShr && a.range.lo < 0)) return std::nullopt;
      return divide(Op::Div, a, power_of_two());
    case Op::BitAnd: {
      const Affine modulus = b.affine + 1;
      if (!modulus.is_number() || modulus.constant <= 0) return std::nullopt;
      if (!std::has_single_bit(static_cast<uint64_t>(modulus.constant))) return std::nullopt;
      return divide(Op::Mod, a, {modulus, {modulus.constant, modulus.constant}});
    }
    default: return std::nullopt;
  }
}

Affine Encoder::quotient(const Affine& dividend, int64_t divisor) {
  return divide(Op::Div, {dividend, {}}, {Affine::number(divisor), {divisor, divisor}}).value_or(Affine{});
}

// a = q * b + r, where r lies between 0 and b, and both are 0 if b is.
std::optional<Affine> Encoder::divide(Op op, const Value& a, const Value& b) {
  const Affine& divisor = b.affine;
  if (divisor == Affine{}) return Affine{};
  if (a.affine.is_number() && divisor.is_number()) {
    return Affine::number(
        (op == Op::Div ? floor_div<int64_t> : floor_mod<int64_t>)(a.affine.constant, divisor.constant));
  }
  auto found = std::ranges::find_if(
      quotients_, [&](const Quotient& q) { return q.dividend == a.affine && q.divisor == divisor; });
  const bool is_new = found == quotients_.end();
  Affine q =
      is_new ? quotients_.emplace_back(Quotient{a.affine, divisor, new_variable()}).result : found->result;
  Affine rest = a.affine - product(q, divisor);
  const bool may_be_zero = !divisor.is_number() && b.range.lo <= 0 && b.range.hi >= 0;
  if (is_new) {
    Formula positive = std::move(Formula().at_most({}, rest).less(rest, divisor));
    if (divisor.is_number() ? divisor.constant > 0 : b.range.lo > 0) {
      require(std::move(positive));
    } else {
      facts_.one_of(alternatives(positive, Formula().at_most(rest, {}).less(divisor, rest),
                                 Formula().equal(divisor, {}).equal(q, {})));
    }
  }
  if (op == Op::Div) return q;
  if (!may_be_zero) return rest;
  Affine r = new_variable();
  facts_.one_of(alternatives(Formula().less({}, divisor).equal(r, rest),
                             Formula().less(divisor, {}).equal(r, rest),
                             Formula().equal(divisor, {}).equal(r, {})));
  return r;
}

Affine Encoder::extreme(bool largest, const Affine& a, const Affine& b) {
  if (const Affine gap = a - b; gap.is_number()) return (gap.constant > 0) == largest ? a : b;
  Affine result = new_variable();
  for (const Affine* operand : {&a, &b})
    facts_.at_most(largest ? *operand : result, largest ? result : *operand);
  facts_.one_of(alternatives(Formula().equal(result, a), Formula().equal(result, b)));
  return result;
}

// A product of two unknowns is a new one, ordered against each product that shares a factor with it. That is
// enough to tell rows apart in `i * N + j`, and to undo a division by a size.
Affine Encoder::product(const Affine& a, const Affine& b) {
  if (a.is_number()) return b * a.constant;
  if (b.is_number()) return a * b.constant;
  for (const Product& other : products_) {
    if ((other.a == a && other.b == b) || (other.a == b && other.b == a)) return other.result;
  }
  Affine result = new_variable();
  for (const auto& [factor, x] : {std::tie(a, b), std::tie(b, a)}) {
    order_products(factor, x, result, {}, {});
    for (const Product& other : products_) {
      if (other.a == factor || other.b == factor) {
        order_products(factor, x, result, other.a == factor ? other.b : other.a, other.result);
      }
    }
  }
  products_.push_back({a, b, result});
  return result;
}

// `with_x` is factor * x, and `with_y` is factor * y.
void Encoder::order_products(const Affine& factor, const Affine& x, const Affine& with_x, const Affine& y,
                             const Affine& with_y) {
  if (const Affine gap = x - y; gap.is_number()) {
    facts_.equal(with_x - with_y, factor * gap.constant);
    return;
  }
  facts_.one_of(alternatives(Formula().less(factor, {}), Formula().equal(x, y).equal(with_x, with_y),
                             Formula().less(x, y).at_most(with_x + factor, with_y),
                             Formula().less(y, x).at_most(with_y + factor, with_x)));
}

Encoder::Value Encoder::chosen(const Expr& test, const Value& yes, const Value& no, Instance at,
                               Overflow overflow) {
  const Affine result = new_variable();
  Formula taken = condition(test, true, at, overflow);
  Formula skipped = condition(test, false, at, overflow);
  facts_.one_of(alternatives(taken.equal(result, yes.affine), skipped.equal(result, no.affine)));
  return {result, interval_of(Op::Select, Type::I64, yes.range, no.range).value_or(Interval{})};
}

Formula Encoder::condition(const Expr& expr, bool holds, Instance at, Overflow overflow) {
  const auto* apply = expr.as<Apply>();
  if (apply == nullptr || is_float(apply->args.back().type())) {
    if (const std::optional<Expr> body = expr->has_load ? std::nullopt : see_through(expr, at);
        body && (*body)->pure()) {
      return condition(*body, holds, at, Overflow::Wraps);
    }
    return comparison(Op::Gt, holds, value(expr, at, overflow), {});
  }
  const Exprs& args = apply->args;
  switch (apply->op) {
    case Op::Not: return condition(args[0], !holds, at, overflow);
    case Op::And:
    case Op::BitAnd:
    case Op::Or:
    case Op::BitOr: {
      Formula first = condition(args[0], holds, at, overflow);
      Formula second = condition(args[1], holds, at, overflow);
      const bool needs_both = (apply->op == Op::And || apply->op == Op::BitAnd) == holds;
      return std::move(needs_both ? first.also(std::move(second))
                                  : Formula().one_of(alternatives(first, second)));
    }
    case Op::Select: {
      const Value yes = encode(args[1], at, overflow);
      return comparison(Op::Gt, holds,
                        chosen(args[0], yes, encode(args[2], at, overflow), at, overflow).affine, {});
    }
    default: {
      const Affine left = value(args[0], at, overflow);
      return comparison(apply->op == Op::BitXor ? Op::Ne : apply->op, holds, left,
                        value(args[1], at, overflow));
    }
  }
}

}  // namespace nestsmith
