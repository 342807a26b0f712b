// Finds where the kernel can be called, and what the call passes.

#include "site.h"

#include <fmt/format.h>

namespace nestsmith::c_import {
namespace {

bool lies_in(const Spot& spot, const Node& code) {
  return spot.file == code.spot.file && code.spot.offset <= spot.offset && spot.offset < code.end_offset;
}

// Does its name mean this variable just before the code?
bool is_visible(const Variable& variable, const Unit& unit, const Selection& selection) {
  const Routine& routine = *selection.routine;
  const auto declares = [&](const Node* part) { return lies_in(variable.spot, *part); };
  if (declares(selection.code) || std::ranges::any_of(selection.code->parts, declares)) return false;
  if (contains(*selection.code, Calls::Skipped, [&](const Node& node) { return node.variable == &variable; }))
    return true;
  // A helper uses it, or it is an array's length.
  const bool comes_later =
      variable.spot.file == unit.file && variable.spot.offset > selection.code->spot.offset;
  const auto hides = [&](const Variable* other) {
    return other != nullptr && other != &variable && other->name == variable.name;
  };
  const auto owns = [&](const Routine& other) {
    return &other != &routine && other.body != nullptr && declares(other.body);
  };
  return !comes_later && std::ranges::none_of(unit.routines, owns) &&
         std::ranges::none_of(routine.parameters, hides) &&
         (!selection.is_region() ||
          !contains(*routine.body, Calls::Skipped, [&](const Node& node) { return hides(node.variable); }));
}

// The region is put in braces, which would end the life of what it declares.
const Variable* outliving_declaration(const Selection& selection) {
  const Variable* found = nullptr;
  selection.walk_outside([&](const Node& node) {
    if (node.kind == Node::Kind::Variable && lies_in(node.variable->spot, *selection.code))
      found = node.variable;
  });
  return found;
}

CallSite::Link::Kind link_kind(const Port& port, const Selection& selection) {
  using Kind = CallSite::Link::Kind;
  const Variable& variable = *port.variable;
  if (&variable == selection.routine->result) return Kind::Result;
  if (variable.type.has_elements())
    return variable.type.element->kind == CType::Kind::Pointer ? Kind::Rows : Kind::Array;
  const bool is_reachable =
      variable.storage == Variable::Storage::Static ||
      (selection.is_region() && addressed_in(*selection.routine->body).contains(&variable));
  return port.kind == Port::Kind::Shared || is_reachable ? Kind::Scalar : Kind::Number;
}

std::string declaration_of(const Variable& variable) {
  std::string text = variable.type.spelling.str();
  const size_t at = std::min(text.find_first_of(")["), text.size());
  return text.insert(at, (text[at - 1] == '*' ? "" : " ") + variable.name);
}

std::string prototype_of(const Routine& routine) {
  std::vector<std::string> parameters;
  for (const Variable* parameter : routine.parameters) parameters.push_back(declaration_of(*parameter));
  if (routine.is_variadic) parameters.emplace_back("...");
  if (parameters.empty()) parameters.emplace_back("void");
  return fmt::format("{}({})", declaration_of(*routine.result), fmt::join(parameters, ", "));
}

}  // namespace

CallSite call_site_of(const Unit& unit, const Selection& selection, std::span<const Port> ports,
                      const std::map<Name, int64_t>& fixed) {
  const Routine& routine = *selection.routine;
  if (!routine.is_in_main_file) return {fmt::format("'{}' is defined in another file", routine.name)};
  const Node& code = *selection.code;
  const CallSite::Kind region_kind = code.end_offset == 0 ? CallSite::Kind::Loop : CallSite::Kind::Scop;
  CallSite site{.obstacle = {},
                .kind = selection.is_region() ? region_kind : CallSite::Kind::Function,
                .function = routine.name,
                .start = code.spot.offset,
                .end = code.end_offset,
                .prototype = routine.is_static ? "" : prototype_of(routine)};
  if (const Variable* declared = outliving_declaration(selection))
    return {fmt::format("the scop declares '{}', which later code uses", declared->name)};
  for (const Port& port : ports) {
    if (port.kind == Port::Kind::Constant || port.kind == Port::Kind::Private) continue;
    const Variable& variable = *port.variable;
    if (&variable != routine.result && !is_visible(variable, unit, selection))
      return {fmt::format("'{}' cannot be named where the imported code starts", variable.name)};
    if (variable.type.has_elements() && has_row_pointers(*variable.type.element))
      return {fmt::format("'{}' has pointers below its rows", variable.name)};
    const auto constant = fixed.find(port.name);
    site.links.push_back({port.name, variable.name, link_kind(port, selection), variable.type.leaf().bits / 8,
                          constant != fixed.end() ? std::optional(constant->second) : std::nullopt});
  }
  return site;
}

}  // namespace nestsmith::c_import
