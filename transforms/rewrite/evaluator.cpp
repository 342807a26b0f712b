#include <nestsmith/transforms/rewrite/evaluator.h>

#include <algorithm>
#include <utility>

namespace nestsmith {

std::optional<Scalar> Evaluator::value_of(const Expr& expr) {
  // Bounds our own stack, and keeps calls far from the depth at which a run would fault.
  constexpr int deepest = 1000;
  if (--budget_ < 0 || depth_ == deepest) return std::nullopt;
  ++depth_;
  const std::optional<Scalar> value = compute(expr);
  --depth_;
  return value;
}

std::optional<Scalar> Evaluator::compute(const Expr& expr) {
  if (const auto* literal = expr.as<Const>()) return literal->value;
  if (const auto* apply = expr.as<Apply>()) return of_operation(*apply, expr.type());
  if (const auto* callee = expr.as<Call>()) return of_call(*callee);
  if (const auto* sum = expr.as<Linear>()) {
    Scalar total = Scalar::of(sum->constant);
    for (const Term& term : sum->terms) {
      const std::optional<Scalar> atom = value_of(term.atom);
      if (!atom) return std::nullopt;
      total.bits += atom->bits * static_cast<uint64_t>(term.factor);
    }
    return total;
  }
  if (function_ == nullptr) return leaves_ ? leaves_(expr) : std::nullopt;
  const std::vector<Parameter>& parameters = function_->parameters;
  return arguments_[std::ranges::find(parameters, expr.as<Var>()->name, &Parameter::name) -
                    parameters.begin()];
}

std::optional<Scalar> Evaluator::of_operation(const Apply& apply, Type type) {
  const auto& [op, args] = apply;
  std::array<Scalar, 3> values{};
  for (size_t i = 0; i < (is_lazy(op) ? 1 : args.size()); ++i) {
    const std::optional<Scalar> value = value_of(args[i]);
    if (!value) return std::nullopt;
    values[i] = *value;
  }
  const bool holds = values[0].bits != 0;
  if (op == Op::Select) return value_of(args[holds ? 1 : 2]);
  if (is_lazy(op)) return holds == (op == Op::And) ? value_of(args[1]) : values[0];
  if (op == Op::Cast) return convert(values[0], args[0].type(), type);
  return evaluate(op, args[0].type(), values[0], values[1], values[2]);
}

std::optional<Scalar> Evaluator::of_call(const Call& call) {
  std::vector<Scalar> values;
  for (const Expr& arg : call.args) {
    const std::optional<Scalar> value = value_of(arg);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  const Function* caller = std::exchange(function_, kernel_.function(call.function));
  const std::span<const Scalar> outer = std::exchange(arguments_, values);
  const std::optional<Scalar> result = value_of(function_->body);
  function_ = caller;
  arguments_ = outer;
  return result;
}

}  // namespace nestsmith
