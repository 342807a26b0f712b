#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/builder.h>
#include <nestsmith/ir/verify.h>

namespace nestsmith {

Expr KernelBuilder::size(std::string_view name, int64_t value) {
  names_.claim(Name(name));
  return variable(data_.sizes.emplace_back(Size{Name(name), value}).name);
}

KernelBuilder::Array KernelBuilder::argument(Role role, std::string_view name, Type type, Exprs dims) {
  names_.claim(Name(name));
  return {data_.arguments.emplace_back(Buffer{Name(name), type, std::move(dims), role}).name, type};
}

KernelBuilder::Array KernelBuilder::in(std::string_view name, Type type, Exprs dims) {
  return argument(Role::In, name, type, std::move(dims));
}

KernelBuilder::Array KernelBuilder::out(std::string_view name, Type type, Exprs dims) {
  return argument(Role::Out, name, type, std::move(dims));
}

KernelBuilder::Array KernelBuilder::inout(std::string_view name, Type type, Exprs dims) {
  return argument(Role::InOut, name, type, std::move(dims));
}

KernelBuilder::Array KernelBuilder::tmp(std::string_view name, Type type, Exprs dims) {
  const Name unique = names_.claim(Name(name));
  data_.body.push_back(statement(Buffer{unique, type, std::move(dims)}));
  return {unique, type};
}

Expr KernelBuilder::let(std::string_view name, Expr value) {
  const Name unique = names_.claim(Name(name));
  Expr var = variable(unique, value.type());
  data_.body.push_back(statement(Let{unique, std::move(value)}));
  return var;
}

Block KernelBuilder::nested(const std::function<void()>& fill) {
  Block outer = std::exchange(data_.body, {});
  if (fill) fill();
  return std::exchange(data_.body, std::move(outer));
}

void KernelBuilder::loop(std::string_view var, Expr lo, Expr hi, const std::function<void(const Expr&)>& body,
                         Marks marks) {
  const Name unique = names_.claim(Name(var));
  Block inner = nested([&] { body(variable(unique)); });
  data_.body.push_back(statement(Loop{unique, std::move(lo), std::move(hi), std::move(inner), marks}));
}

void KernelBuilder::branch(Expr condition, const std::function<void()>& then_body,
                           const std::function<void()>& else_body) {
  If built{std::move(condition), nested(then_body), nested(else_body)};
  data_.body.push_back(statement(std::move(built)));
}

void KernelBuilder::store(const Expr& cell, Expr value, std::string_view label) {
  update(cell, std::nullopt, std::move(value), label);
}

void KernelBuilder::update(const Expr& cell, std::optional<Op> op, Expr value, std::string_view label) {
  const auto* target = cell.as<Load>();
  if (target == nullptr) throw Error("only a cell of a buffer can be stored to");
  const Name unique = labels_.claim(label.empty() ? positional_label(stores_) : Name(label));
  ++stores_;
  data_.body.push_back(statement(Store{unique, target->buffer, target->indices, std::move(value), op}));
}

Kernel KernelBuilder::build() const {
  const Kernel kernel(data_);
  verify(kernel);
  return settle_marks(kernel);
}

}  // namespace nestsmith
