#include <fmt/format.h>
#include <nestsmith/ir/run/outputs.h>

#include <cmath>

namespace nestsmith {

std::string to_json(Type type, Scalar value) {
  if (!is_float(type)) return fmt::to_string(value.as<int64_t>());
  const auto number = convert(value, type, Type::F64).as<double>();
  if (std::isnan(number)) return R"("nan")";
  if (std::isinf(number)) return number > 0 ? R"("inf")" : R"("-inf")";
  // Without a point, a reader would take -0 for an integer and lose its sign.
  std::string text = fmt::to_string(number);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

std::string to_json(const Tensor& tensor) {
  std::string text = "[";
  for (int64_t cell = 0; cell < tensor.cells(); ++cell) {
    if (cell > 0) text += ", ";
    text += to_json(tensor.type(), tensor.get(cell));
  }
  return text += ']';
}

namespace {

std::string object_json(const Kernel& kernel, const Arguments& arguments, bool with_inputs) {
  std::string text = "{";
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Buffer& argument = kernel->arguments[i];
    if (argument.role == Role::In && !with_inputs) continue;
    text += fmt::format(R"({}"{}": )", text.size() > 1 ? ", " : "", argument.name.text());
    text += to_json(arguments[i]);
  }
  return text += '}';
}

}  // namespace

std::string outputs_json(const Kernel& kernel, const Arguments& arguments) {
  return object_json(kernel, arguments, false);
}

std::string arguments_json(const Kernel& kernel, const Arguments& arguments) {
  return object_json(kernel, arguments, true);
}

}  // namespace nestsmith
