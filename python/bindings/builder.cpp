// Expressions and KernelBuilder, for nestsmith.builder to put operators and `with` blocks on.

#include <nestsmith/ir/builder.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/verify.h>

#include <algorithm>

#include "bindings.h"

namespace nestsmith::python {

Type type_called(std::string_view name) {
  for (size_t index = 0; index < type_names.size(); ++index) {
    const auto type = static_cast<Type>(index);
    if (name == name_of(type) || name == dtype_name(type)) return type;
  }
  throw Error(fmt::format("there is no type '{}', only {}", name, fmt::join(type_names, ", ")));
}

Op op_spelled(std::string_view text, size_t arity) {
  for (const OpInfo& op : all_ops()) {
    if (op.text == text && std::cmp_equal(op.arity, arity)) return op.op;
  }
  throw Error(fmt::format("there is no operator '{}' with {} operands", text, arity));
}

namespace {

void bind_expressions(nb::module_& module) {
  nb::class_<Expr>(module, "Node")
      .def_prop_ro("type", [](const Expr& expr) { return name_of(expr.type()); })
      .def("__str__", [](const Expr& expr) { return to_string(expr); })
      .def("__eq__", &Expr::operator==, nb::is_operator());
  module.def("literal", [](nb::handle number, std::string_view type_name) {
    const Type type = loaded(type_called(type_name));
    return constant(type, scalar_of(number, type, "a number here"));
  });
  module.def("variable", [](std::string_view name, std::string_view type) {
    return variable(Name(name), type_called(type));
  });
  module.def("cell", [](std::string_view buffer, std::string_view type, Exprs indices) {
    return load(Name(buffer), type_called(type), std::move(indices));
  });
  module.def("call", [](std::string_view function, std::string_view result, Exprs args) {
    return call(Name(function), type_called(result), std::move(args));
  });
  module.def("operation", [](std::string_view text, const Exprs& args) {
    return operation(op_spelled(text, args.size()), args);
  });
  module.def("cast",
             [](std::string_view type, Expr value) { return cast(type_called(type), std::move(value)); });
}

std::string_view declare_buffer(KernelBuilder& builder, std::string_view role, std::string_view name,
                                std::string_view type, Exprs dims) {
  constexpr std::array declarers = {&KernelBuilder::in, &KernelBuilder::out, &KernelBuilder::inout,
                                    &KernelBuilder::tmp};
  const auto declare = declarers.at(std::ranges::find(role_names, role) - role_names.begin());
  verify_name(Name(name));
  return (builder.*declare)(name, type_called(type), std::move(dims)).name.text();
}

void define_function(KernelBuilder& builder, std::string_view name, const Exprs& variables, Expr body) {
  std::vector<Parameter> parameters;
  for (const Expr& parameter : variables) {
    if (parameter.as<Var>() == nullptr) throw Error("a parameter must be a variable");
    parameters.push_back({parameter.as<Var>()->name, parameter.type()});
  }
  builder.define({Name(name), std::move(parameters), std::move(body)});
}

}  // namespace

void bind_builder(nb::module_& module) {
  bind_expressions(module);
  nb::class_<KernelBuilder>(module, "KernelBuilder")
      .def(nb::init<std::string_view>())
      .def("size", &KernelBuilder::size)
      .def("assume", &KernelBuilder::assume)
      .def("relax", &KernelBuilder::relax)
      .def("define", define_function)
      .def("buffer", declare_buffer)
      .def("let", &KernelBuilder::let)
      .def("begin_loop",
           [](KernelBuilder& builder, std::string_view var, Expr lo, Expr hi, int vector, bool parallel) {
             return builder.begin_loop(var, std::move(lo), std::move(hi), {vector, parallel});
           })
      .def("begin_if", &KernelBuilder::begin_if)
      .def("begin_else", &KernelBuilder::begin_else)
      .def("end", &KernelBuilder::end)
      .def("store",
           [](KernelBuilder& builder, const Expr& cell, std::string_view op, Expr value,
              std::string_view label) {
             builder.update(cell, op.empty() ? std::nullopt : std::optional(op_spelled(op, 2)),
                            std::move(value), label);
           })
      .def("build", &KernelBuilder::build);
}

}  // namespace nestsmith::python
