// A kernel's statements to and from the dataclasses of nestsmith.tree, and the parts of an expression.

#include <nestsmith/fuzz/failure.h>
#include <nestsmith/fuzz/targets/foreign_result.h>
#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>

#include "bindings.h"

namespace nestsmith::python {
namespace {

constexpr auto likelihood_words = std::to_array<std::string_view>({"", "likely", "unlikely"});

class TreeWriter {
 public:
  [[nodiscard]] nb::list block(const Block& statements) const {
    nb::list list;
    for (const Stmt& stmt : statements)
      list.append(std::visit([&](const auto& kind) { return this->of(kind); }, stmt->kind));
    return list;
  }

  [[nodiscard]] nb::object of(const Loop& loop) const {
    const Marks marks = loop.written_marks();
    return module_.attr("Loop")(loop.var.text(), expr_(loop.lo), expr_(loop.hi), block(loop.body),
                                marks.vector, marks.parallel, marks.independent);
  }

 private:
  [[nodiscard]] nb::list all(const Exprs& exprs) const {
    nb::list list;
    for (const Expr& expr : exprs) list.append(expr_(expr));
    return list;
  }
  [[nodiscard]] nb::object of(const If& branch) const {
    return module_.attr("If")(expr_(branch.condition), block(branch.then_body), block(branch.else_body),
                              likelihood_words[static_cast<size_t>(branch.likelihood)]);
  }
  [[nodiscard]] nb::object of(const Store& store) const {
    return module_.attr("Store")(store.buffer.text(), all(store.indices), expr_(store.value),
                                 store.update ? info(*store.update).text : "", store.label.text());
  }
  [[nodiscard]] nb::object of(const Let& let) const {
    return module_.attr("Let")(let.name.text(), expr_(let.value));
  }
  [[nodiscard]] nb::object of(const Buffer& tmp) const {
    return module_.attr("Tmp")(tmp.name.text(), name_of(tmp.type), all(tmp.dims));
  }

  nb::module_ module_ = nb::module_::import_("nestsmith.tree");
  nb::object expr_ = module_.attr("Expr");
};

Name checked_name(std::string_view text) {
  if (text.empty()) throw Error("a name cannot be empty");
  return Name(text);
}

void bind_statement_makers(nb::module_& module) {
  nb::class_<Stmt>(module, "Statement").def("__str__", [](const Stmt& stmt) {
    return to_string(Block{stmt});
  });
  module.def("loop_statement", [](std::string_view var, Expr lo, Expr hi, Block body, int vector,
                                  bool parallel, bool independent) {
    return statement(Loop{
        checked_name(var), std::move(lo), std::move(hi), std::move(body), {vector, parallel, independent}});
  });
  module.def("if_statement", [](Expr condition, Block then_body, Block else_body, std::string_view word) {
    const size_t likelihood = std::ranges::find(likelihood_words, word) - likelihood_words.begin();
    if (likelihood == likelihood_words.size()) throw Error(fmt::format("a branch cannot be '{}'", word));
    return statement(If{std::move(condition), std::move(then_body), std::move(else_body),
                        static_cast<Likelihood>(likelihood)});
  });
  module.def("store_statement", [](std::string_view buffer, Exprs indices, Expr value, std::string_view op,
                                   std::string_view label) {
    const std::optional<Op> update = op.empty() ? std::nullopt : std::optional(op_spelled(op, 2));
    return statement(
        Store{checked_name(label), checked_name(buffer), std::move(indices), std::move(value), update});
  });
  module.def("let_statement", [](std::string_view name, Expr value) {
    return statement(Let{checked_name(name), std::move(value)});
  });
  module.def("tmp_statement", [](std::string_view name, std::string_view type, Exprs dims) {
    return statement(Buffer{checked_name(name), type_called(type), std::move(dims)});
  });
}

Kernel with_checked_body(const Kernel& kernel, Block body) {
  try {
    return reprove_marks(fuzz::accept_kernel(kernel, kernel.with_body(std::move(body))), kernel);
  } catch (const fuzz::StepFailure& failure) {
    raise_error("InvalidKernel", failure.what());
  }
}

std::string_view op_word(const Expr& expr) {
  return std::visit(Overloaded{[](const Const&) -> std::string_view { return "constant"; },
                               [](const Var&) -> std::string_view { return "variable"; },
                               [](const Load&) -> std::string_view { return "load"; },
                               [](const Call&) -> std::string_view { return "call"; },
                               [](const Linear&) -> std::string_view { return "sum"; },
                               [](const Apply& apply) -> std::string_view { return info(apply.op).text; }},
                    expr->kind);
}

std::string_view name_in(const Expr& expr) {
  if (const auto* var = expr.as<Var>()) return var->name.text();
  if (const auto* read = expr.as<Load>()) return read->buffer.text();
  if (const auto* callee = expr.as<Call>()) return callee->function.text();
  return {};
}

nb::object number_in(const Expr& expr) {
  const auto* literal = expr.as<Const>();
  if (literal == nullptr) return nb::none();
  if (expr.type() == Type::F32) return nb::float_(double{literal->value.as<float>()});
  if (expr.type() == Type::F64) return nb::float_(literal->value.as<double>());
  return nb::int_(literal->value.as<int64_t>());
}

nb::tuple terms_in(const Expr& expr) {
  const Linear sum = terms_of(as_index(expr));
  nb::list terms;
  for (const Term& term : sum.terms) terms.append(nb::make_tuple(term.factor, term.atom));
  return nb::make_tuple(terms, sum.constant);
}

Exprs children_in(const Expr& expr) {
  Exprs children;
  for_each_child(expr, [&](const Expr& child) { children.push_back(child); });
  return children;
}

Expr with_checked_children(const Expr& expr, Exprs children) {
  const Exprs old = children_in(expr);
  if (!std::ranges::equal(old, children, {}, &Expr::type, &Expr::type))
    throw Error(fmt::format("the operands of `{}` must keep their number and types", expr));
  return old == children ? expr : with_children(expr, std::move(children));
}

}  // namespace

void bind_tree(nb::module_& module) {
  bind_statement_makers(module);
  module.def("body", [](const Kernel& kernel) { return TreeWriter().block(kernel->body); });
  module.def("with_body", with_checked_body);
  module.def("op_of", op_word);
  module.def("name_of", name_in);
  module.def("number_of", number_in);
  module.def("is_pure", [](const Expr& expr) { return expr->pure(); });
  module.def("terms_of", terms_in);
  module.def("operands_of", children_in);
  module.def("with_operands", with_checked_children);
  module.def("substitute", [](const Expr& expr, std::string_view name, const Expr& value) {
    return substitute(expr, Name(name), value);
  });
}

}  // namespace nestsmith::python
