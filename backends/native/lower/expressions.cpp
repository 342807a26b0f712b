// Lowering of expressions.

#include <nestsmith/backends/lanes.h>
#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/ir/extremes.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::native {
namespace {

// An arm of more nodes costs more than a branch that is hard to predict.
constexpr uint32_t largest_speculated = 32;

bool is_shift(Op op) { return op >= Op::Shl && op <= Op::UShr; }
bool is_division(Op op) { return op == Op::Div || op == Op::Mod; }

}  // namespace

// A function's parameters are not in the scope.
Interval Lowering::range_of(const Expr& expr) const {
  return invocation_.function == nullptr ? scope_.range(expr) : Interval::of(expr.type());
}

Value Lowering::lower(const Expr& expr) {
  return std::visit(
      Overloaded{[&](const Const& literal) { return values_.constant(expr.type(), literal.value); },
                 [&](const Var& var) { return lower_variable(var.name); },
                 [&](const Load& read) {
                   const std::optional<Value> carried = carried_value(read.buffer, read.indices);
                   return carried ? *carried : load_from(locate(read.buffer, read.indices, false));
                 },
                 [&](const Apply& apply) { return lower_operation(expr, apply); },
                 [&](const Call& call) { return lower_call(expr, call); },
                 [&](const Linear& sum) { return lower_sum(expr, sum); }},
      expr->kind);
}

Value Lowering::lower_variable(Name name) {
  if (invocation_.function == nullptr) return names_.find(name)->value;
  const std::vector<Parameter>& parameters = invocation_.function->parameters;
  return invocation_.arguments[std::ranges::find(parameters, name, &Parameter::name) - parameters.begin()];
}

Value Lowering::lower_sum(const Expr& expr, const Linear& sum) {
  Value affine = Value::integer(sum.constant);
  std::optional<Value> scattered;
  for (const Term& term : sum.terms) {
    const Value atom = lower(term.atom);
    if (!atom.in_vectors()) {
      affine = values_.add_scaled(affine, atom, term.factor);
      continue;
    }
    if (!scattered) scattered = values_.constant(fits_i32(expr) ? Type::I32 : Type::I64, {});
    scattered = values_.add_scaled(*scattered, values_.cast(atom, scattered->type), term.factor);
  }
  if (!scattered) return affine;
  return values_.cast(values_.add_scaled(values_.cast(affine, scattered->type), *scattered, 1), Type::I64);
}

Value Lowering::lower_cast(const Expr& operand, Type to) {
  if (const auto* read = operand.as<Load>(); read != nullptr && to == Type::I64 && plan_ == nullptr) {
    const Buffer& buffer = *storage_of(read->buffer).buffer;
    if (buffer.type == Type::I32 && buffer.role == Role::In)
      return Value::scalar(to,
                           selector_.load_widened(address_of(locate(read->buffer, read->indices, false))));
  }
  const Value value = lower(operand);
  const bool through_i32 = value.type == Type::I64 && !value.uniform() && is_float(to) && fits_i32(operand);
  return values_.cast(through_i32 ? values_.cast(value, Type::I32) : value, to);
}

Value Lowering::lower_operation(const Expr& expr, const Apply& apply) {
  const auto& [op, args] = apply;
  if (op == Op::Cast) return lower_cast(args[0], expr.type());
  if (const Expr extreme = as_min_or_max(expr)) return lower(extreme);
  if (op == Op::Select) return lower_choice(expr, args[0], args[1], args[2]);
  if (op == Op::And) return lower_choice(expr, args[0], args[1], {});
  if (op == Op::Or) return lower_choice(expr, args[0], {}, args[1]);
  if (const Expr reduced = op == Op::Div ? in_lower_terms(args[0], args[1]) : Expr()) return lower(reduced);

  std::array<Value, 3> storage;
  const std::span operands = std::span(storage).first(args.size());
  for (size_t i = 0; i < args.size(); ++i) operands[i] = lower(args[i]);
  const Type type = operands[0].type;
  const bool non_negative = is_division(op) && is_integer(type) && range_of(args[0]).lo >= 0;

  // Lanes of i64 take twice the instructions, so they are narrowed wherever ranges allow.
  const bool stays_affine = (op == Op::Add || op == Op::Sub || op == Op::Neg ||
                             (op == Op::Mul && std::ranges::any_of(operands, &Value::is_integer_constant))) &&
                            std::ranges::none_of(operands, &Value::in_vectors);
  const bool narrows =
      type == Type::I64 && !std::ranges::all_of(operands, &Value::uniform) && !stays_affine &&
      !is_shift(op) && (is_comparison(op) || fits_i32(expr)) &&
      (keeps_to_low_bits(op) || std::ranges::all_of(args, [&](const Expr& arg) { return fits_i32(arg); }));
  if (is_division(op) && is_integer(type) && call_depth_ != no_reg && !args[1].as_int())
    return divide_in_recursion(op, operands[0], operands[1]);
  if (!narrows) return operate(op, operands, non_negative);
  for (Value& operand : operands) operand = values_.cast(operand, Type::I32);
  return values_.cast(operate(op, operands, non_negative), expr.type());
}

// x * 64 / 256 is x / 4, if the product cannot wrap. Null for any other quotient.
Expr Lowering::in_lower_terms(const Expr& dividend, const Expr& divisor) const {
  const Exprs* factors = operands_of(dividend, Op::Mul);
  if (factors == nullptr || dividend.type() != Type::I64 || !kernel_->runs(Stage::StrengthReduction))
    return {};
  const auto small_number = [&](const Expr& expr) {
    return expr->pure() && fits_i32(expr) && range_of(expr).is_point() ? range_of(expr).lo : 0;
  };
  const int64_t factor = small_number(factors->back());
  const int64_t whole = small_number(divisor);
  const bool cancels = factor > 1 && whole > 0 && whole % factor == 0 && fits_i32(factors->front());
  return cancels ? factors->front() / (whole / factor) : Expr();
}

// One call's division waits for the last one's, so a branch that is always predicted beats the conditional
// moves for signs and zero.
Value Lowering::divide_in_recursion(Op op, const Value& a, const Value& b) {
  const Value one = values_.constant(a.type, Scalar::of(1));
  const Value signs =
      values_.apply(Op::BitOr, values_.apply(Op::BitOr, a, b), values_.apply(Op::Sub, b, one));
  open_if(Cond::Ge, signs, values_.constant(a.type, {}), 0.95F);
  const Reg dividend = values_.in_register(a);
  const Value result = values_.variable_from(
      Value::scalar(a.type, selector_.divide_naturals(op, {a.type}, dividend, values_.in_register(b))),
      false);
  builder_.open_else();
  values_.assign(result, values_.apply(op, a, b));
  builder_.close_if();
  return result;
}

Value Lowering::operate(Op op, std::span<const Value> operands, bool non_negative) {
  const bool lacks_instruction = is_division(op) && operands[0].type == Type::I64 &&
                                 !operands[1].is_integer_constant() &&
                                 !std::ranges::all_of(operands, &Value::uniform);
  if (!lacks_instruction) return values_.apply(op, operands, non_negative);
  return for_each_lane(operands, Type::I64,
                       [&](std::span<const Value> lane) { return values_.apply(op, lane); });
}

bool Lowering::cannot_fault(const Expr& expr) {
  if (expr->pure()) return true;
  bool safe = true;
  if (const auto* call = expr.as<Call>()) {
    safe = call_depth_ == no_reg && shared_.callees.can_inline(call->function);
  } else if (const auto* read = expr.as<Load>()) {
    const std::vector<int64_t>& shape = storage_of(read->buffer).shape;
    for (size_t d = 0; d < shape.size(); ++d)
      safe = safe && scope_.range(read->indices[d]).within({0, shape[d] - 1});
  }
  for_each_child(expr, [&](const Expr& child) { safe = safe && cannot_fault(child); });
  return safe;
}

// Is it better, and safe, to evaluate an arm whether or not it is needed?
bool Lowering::worth_speculating(const Expr& expr, bool for_some_lanes) {
  // An inlined function cannot fault, and the plan of a vector loop does not know its parameters.
  if (!expr || (plan_ != nullptr && invocation_.function != nullptr)) return true;
  if (for_some_lanes) return expr->pure() || (expr->size <= largest_speculated && cannot_fault(expr));
  if (expr->size > largest_speculated || expr->has_call) return false;
  bool cheap = true;
  for_each_node(expr, [&](const Expr& node) {
    if (const auto* apply = node.as<Apply>()) cheap &= !is_library_function(apply->op);
  });
  return cheap && cannot_fault(expr);
}

// A missing arm is the constant that && or || gives there.
Value Lowering::lower_arm(const Expr& arm, const Expr& condition, bool holds) {
  if (!arm) return values_.constant(Type::Bool, Scalar::of(holds));
  if (invocation_.function != nullptr) return lower(arm);
  const Override given(scope_, scope_.given(condition, holds, Overflow::Wraps));
  return lower(arm);
}

Value Lowering::lower_choice(const Expr& expr, const Expr& condition, const Expr& yes, const Expr& no) {
  const Value test = lower(condition);
  if (test.uniform()) {
    if (const std::optional<int64_t> known = selector_.constant_in(test.lo)) {
      return lower_arm(*known != 0 ? yes : no, condition, *known != 0);
    }
    if (!worth_speculating(yes, false) || !worth_speculating(no, false)) {
      builder_.open_if(selector_.branch_if(test.lo, false), 0.5F);
      explain_arm(condition, true);
      const Value result =
          values_.variable_from(lower_arm(yes, condition, true), plan_ != nullptr && plan_->varies(expr));
      builder_.open_else();
      values_.assign(result, lower_arm(no, condition, false));
      builder_.close_if();
      return result;
    }
  }
  const auto arm = [&](const Expr& chosen, bool holds) {
    if (test.uniform() || worth_speculating(chosen, true)) return lower(chosen);
    const Override masked(live_, restricted_to(holds ? test : values_.apply(Op::Not, {&test, 1})));
    return lower_arm(chosen, condition, holds);
  };
  if (!no) return values_.apply(Op::BitAnd, test, arm(yes, true));
  if (!yes) return values_.apply(Op::BitOr, test, arm(no, false));
  const Value first = arm(yes, true);
  return values_.select(test, first, arm(no, false));
}

}  // namespace nestsmith::native
