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

void KernelBuilder::begin(StmtKind owner, bool is_else) {
  open_.push_back({std::move(owner), is_else, std::exchange(data_.body, {})});
}

Expr KernelBuilder::begin_loop(std::string_view var, Expr lo, Expr hi, Marks marks) {
  const Name unique = names_.claim(Name(var));
  begin(Loop{unique, as_index(std::move(lo)), as_index(std::move(hi)), {}, marks});
  return variable(unique);
}

void KernelBuilder::begin_if(Expr condition) { begin(If{std::move(condition)}); }

void KernelBuilder::begin_else() {
  const If* last = data_.body.empty() ? nullptr : data_.body.back().as<If>();
  if (last == nullptr || !last->else_body.empty()) throw Error("an `else` must directly follow its `if`");
  If branch = *last;
  data_.body.pop_back();
  begin(std::move(branch), true);
}

void KernelBuilder::end() {
  if (open_.empty()) throw Error("there is no block to end");
  auto [owner, is_else, outer] = std::move(open_.back());
  open_.pop_back();
  auto* branch = std::get_if<If>(&owner);
  Block& block = branch == nullptr ? std::get<Loop>(owner).body
                 : is_else         ? branch->else_body
                                   : branch->then_body;
  block = std::exchange(data_.body, std::move(outer));
  data_.body.push_back(statement(std::move(owner)));
}

void KernelBuilder::loop(std::string_view var, Expr lo, Expr hi, const std::function<void(const Expr&)>& body,
                         Marks marks) {
  body(begin_loop(var, std::move(lo), std::move(hi), marks));
  end();
}

void KernelBuilder::branch(Expr condition, const std::function<void()>& then_body,
                           const std::function<void()>& else_body) {
  begin_if(std::move(condition));
  if (then_body) then_body();
  end();
  if (!else_body) return;
  begin_else();
  else_body();
  end();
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
  if (!open_.empty()) throw Error("a loop or a branch is still open");
  const Kernel kernel(data_);
  verify(kernel);
  return settle_marks(kernel);
}

}  // namespace nestsmith
