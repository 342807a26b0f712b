// Observations, and the descriptions of the action, observation and reward spaces.

#include "spaces.h"

#include <nanobind/stl/pair.h>
#include <nestsmith/env/environment.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/passes/passes.h>

namespace nestsmith::python {
namespace {

nb::dict observation_space_fields(const ObservationSpace& space) {
  constexpr std::array kinds = {"scalar", "text", "bytes", "json", "graph", "texts", "array", "dictionary"};
  constexpr std::array dtypes = {"object", "int64", "float32", "float64"};
  const Shape& shape = space.space;
  nb::dict fields;
  fields["id"] = space.id;
  fields["deterministic"] = space.deterministic;
  fields["platform_dependent"] = space.platform_dependent;
  fields["default_value"] = to_python(space.default_value);
  fields["kind"] = kinds.at(static_cast<size_t>(shape.kind));
  fields["dtype"] = dtypes.at(static_cast<size_t>(shape.dtype));
  fields["shape"] = shape.shape;
  fields["low"] = shape.low;
  fields["high"] = shape.high;
  fields["keys"] = shape.keys;
  return fields;
}

nb::dict reward_space_fields(const RewardSpace& space) {
  nb::dict fields;
  fields["name"] = space.id;
  fields["default_value"] = RewardSpace::default_value;
  fields["default_negates_returns"] = RewardSpace::default_negates_returns;
  fields["min"] = space.range().first;
  fields["max"] = space.range().second;
  fields["success_threshold"] = space.success_threshold();
  fields["deterministic"] = space.deterministic();
  fields["platform_dependent"] = space.platform_dependent();
  return fields;
}

template <class Spaces, class Describe>
nb::list each_described(const Spaces& spaces, const Describe& describe) {
  nb::list result;
  for (const auto& space : spaces) result.append(describe(space));
  return result;
}

}  // namespace

std::vector<int> actions_of(nb::handle numbers) {
  std::vector<int> actions;
  for (const nb::handle number : numbers) actions.push_back(action_of(number));
  return actions;
}

nb::object to_python(const Value& value) {
  return std::visit(
      Overloaded{
          [](const Bytes& bytes) -> nb::object { return nb::bytes(bytes.data.data(), bytes.data.size()); },
          [](const JsonText& json) { return nb::cast(json.text); },
          [](const NdArray<int64_t>& array) { return new_array(Type::I64, array.shape, array.cells.data()); },
          [](const NdArray<float>& array) { return new_array(Type::F32, array.shape, array.cells.data()); },
          [](const NdArray<double>& array) { return new_array(Type::F64, array.shape, array.cells.data()); },
          []<class Number>(const Dictionary<Number>& dictionary) -> nb::object {
            nb::dict result;
            for (const auto& [key, number] : dictionary.items) result[key.c_str()] = number;
            return result;
          },
          [](const auto& plain) { return nb::cast(plain); }},
      value);
}

void bind_spaces(nb::module_& module) {
  module.def("observation_spaces",
             [] { return each_described(observation_spaces(), observation_space_fields); });
  module.def("reward_spaces", [] { return each_described(reward_spaces(), reward_space_fields); });
  module.def("action_spaces", [] {
    return each_described(action_spaces(), [](const ActionSpace* space) { return space->name; });
  });
  module.def("action_flags", [](std::string_view space) { return find_action_space(space).flags; });
  module.def("pipelines", [] {
    const auto listed = [](std::span<const int> passes) { return std::vector(passes.begin(), passes.end()); };
    return std::vector{listed(o3_pipeline()), listed(oz_pipeline())};
  });
  module.def("action_descriptions",
             [](std::string_view space) { return find_action_space(space).descriptions; });
  module.def("action_named", [](std::string_view space, std::string_view flag) {
    return find_action_space(space).action_named(flag);
  });
  module.def("actions_to_string", [](std::string_view space, nb::handle actions) {
    return find_action_space(space).to_string(actions_of(actions));
  });
  module.def("actions_from_string", [](std::string_view space, std::string_view text) {
    return find_action_space(space).from_string(text);
  });
  module.def("suggestion", [](std::string_view word, const std::vector<std::string_view>& known) {
    return suggestion(word, known);
  });
}

}  // namespace nestsmith::python
