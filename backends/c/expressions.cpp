#include <nestsmith/backends/c/expressions.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::c {

Text ExpressionWriter::value(const Expr& expr) {
  if (folds_sizes_ && expr.type() == Type::I64 && expr->pure()) {
    if (const Interval range = scope_->range(expr); range.is_point()) return index_literal(range.lo);
  }
  Text text = translate(expr);
  if (scope_ && is_integer(expr.type()) && expr.as<Const>() == nullptr &&
      text.range == Interval::of(expr.type())) {
    text.range = scope_->range(expr);
  }
  return shallow(text);
}

Text ExpressionWriter::named(const Text& text, std::string_view role) {
  if (text.depth == 0) return text;
  Text result{.code = body_.invent(role), .type = text.type, .range = text.range, .carrier = text.carrier};
  body_.line("const {} {} = {};", text.declared_type(), result.code, text.code);
  return result;
}

std::vector<std::string> ExpressionWriter::size_failures(const Kernel& kernel) {
  std::vector<std::string> failures;
  for (const Size& size : kernel->sizes)
    failures.push_back(fmt::format("{0} < 1 || {0} > {1}", body_.name(size.name), limits::size_value));
  for (const Expr& assumption : kernel->assumptions)
    failures.push_back(apply(prelude_, Op::Not, {value(assumption)}).code);
  return failures;
}

std::string ExpressionWriter::cell_count(const Buffer& buffer) {
  std::vector<std::string> extents;
  for (Text extent : values(buffer.dims)) {
    if (extent.range.lo < 0) extent = apply(prelude_, Op::Max, {extent, index_literal(0)});
    extents.push_back(c_cast(Type::F64, extent).code);
  }
  return fmt::to_string(fmt::join(extents, " * "));
}

// Readers and compilers both have a limit on nesting.
Text ExpressionWriter::shallow(const Text& text) {
  constexpr int deepest = 30;
  return text.depth > deepest ? named(text, "part") : text;
}

std::vector<Text> ExpressionWriter::values(const Exprs& exprs) {
  std::vector<Text> texts;
  texts.reserve(exprs.size());
  for (const Expr& expr : exprs) texts.push_back(value(expr));
  return texts;
}

Text ExpressionWriter::translate(const Expr& expr) {
  return std::visit(
      Overloaded{
          [&](const Const& fixed) { return literal(expr.type(), fixed.value); },
          [&](const Var& var) {
            Text text = Text::of(body_.use(var.name), expr.type());
            text.carrier = carriers_[var.name].value_or(Carrier::Own);
            return text;
          },
          [&](const Load& load) { return read(load); },
          [&](const Call& callee) { return call(callee.function, expr.type(), values(callee.args)); },
          [&](const Linear& linear) { return sum(linear); },
          [&](const Apply& node) {
            if (node.op == Op::Cast) return convert(prelude_, expr.type(), value(node.args[0]));
            if (node.op == Op::Select || node.op == Op::And || node.op == Op::Or) return lazy(node);
            return apply(prelude_, node.op, values(node.args));
          },
      },
      expr->kind);
}

Text ExpressionWriter::sum(const Linear& linear) {
  std::optional<Text> total;
  const auto add = [&](int64_t factor, const Expr& atom) {
    const bool subtracts = total && factor < 0 && factor != std::numeric_limits<int64_t>::min();
    Text term = index_literal(subtracts ? -factor : factor);
    if (atom) term = term.range.lo == 1 ? value(atom) : apply(prelude_, Op::Mul, {term, value(atom)});
    total = shallow(total ? apply(prelude_, subtracts ? Op::Sub : Op::Add, {*total, term}) : term);
  };
  // What is added comes first, as in `N - i`.
  for (const Term& term : linear.terms) {
    if (term.factor > 0) add(term.factor, term.atom);
  }
  const bool constant_leads = !total;
  if (constant_leads) add(linear.constant, {});
  for (const Term& term : linear.terms) {
    if (term.factor < 0) add(term.factor, term.atom);
  }
  if (!constant_leads && linear.constant != 0) add(linear.constant, {});
  return *total;
}

Text ExpressionWriter::lazy(const Apply& choice) {
  const Expr& condition = choice.args[0];
  std::vector<Text> args = {value(condition)};
  const auto arm = [&](const Expr& expr, bool holds) {
    const std::optional<Scope> outer = scope_;
    if (scope_) scope_ = scope_->given(condition, holds);
    auto lines = body_.capture([&] { args.push_back(value(expr)); });
    scope_ = outer;
    return lines;
  };
  auto first = arm(choice.args[1], choice.op != Op::Or);
  auto second = choice.op == Op::Select ? arm(choice.args[2], false) : std::vector<Body::Line>();
  if (first.empty() && second.empty()) return apply(prelude_, choice.op, args);

  Text result = Text::of(body_.invent("choice"), args[1].type);
  body_.line("{} {};", type_text(result.type), result.code);
  body_.open(
      fmt::format("if ({})", choice.op == Op::Or ? apply(prelude_, Op::Not, {args[0]}).code : args[0].code));
  body_.place(std::move(first));
  body_.line("{} = {};", result.code, args[1].code);
  body_.reopen("else");
  body_.place(std::move(second));
  body_.line("{} = {};", result.code,
             choice.op == Op::Select ? args[2].code : fmt::to_string(choice.op == Op::Or));
  body_.close();
  return result;
}

}  // namespace nestsmith::c
