#include "ports.h"

#include <nestsmith/ir/name_pool.h>
#include <nestsmith/ir/text/lexer.h>
#include <nestsmith/ir/text/print.h>

namespace nestsmith::c_import {
namespace {

// The variable that an lvalue or a pointer is reached from.
const Variable* base_of(const Node& node) {
  if (node.kind == Node::Kind::Variable) return node.variable;
  return node.parts.empty() ? nullptr : base_of(node[0]);
}

class PortFinder {
 public:
  PortFinder(const Unit& unit, const Selection& selection)
      : unit_(unit), selection_(selection), changed_(assigned_in(*selection.code)) {
    changed_.merge(addressed_in(*selection.code));
    changed_.merge(declared_in(*selection.code));
    if (!selection.is_region()) return;
    selection.walk_outside([&](const Node& node) {
      if (node.kind == Node::Kind::Variable) used_outside_.insert(node.variable);
      const bool passes_array = node.kind == Node::Kind::Convert && node.type.has_elements();
      if (node.kind == Node::Kind::Assign || node.kind == Node::Kind::AddressOf || passes_array) {
        if (const Variable* base = base_of(node[0])) touched_outside_.insert(base);
      }
    });
  }

  [[nodiscard]] std::vector<Port> ports() const {
    NamePool names;
    std::vector<Port> ports;
    for (const Variable* variable : free_variables()) {
      if (!variable->type.leaf().is_number()) continue;
      Port port{variable, kind_of(*variable), names.claim(kernel_spelling(variable->name))};
      port.starts_from_initializer = variable->initializer != nullptr && !variable->is_pointer() &&
                                     is_constant(*variable->initializer) &&
                                     !touched_outside_.contains(variable);
      port.keeps_initializer = port.starts_from_initializer && !is_set_by_a_function(*variable);
      port.usual_value = port.starts_from_initializer ? variable->initializer : passed_value(*variable);
      ports.push_back(port);
    }
    const Variable* result = selection_.routine->result;
    if (selection_.is_region() || result->type.kind == CType::Kind::Void) return ports;
    if (!result->type.is_number())
      refuse(result->spot, fmt::format("a function that returns '{}'", result->type.spelling));
    ports.push_back({result, Port::Kind::Shared, names.claim(Name("result"))});
    return ports;
  }

 private:
  [[nodiscard]] std::vector<const Variable*> free_variables() const {
    const std::vector<const Variable*>& parameters = selection_.routine->parameters;
    Variables found = mentioned_in(*selection_.code);
    for (const Variable* declared : declared_in(*selection_.code)) found.erase(declared);
    for (const Node* statement : selection_.code->parts) {
      for (const Node* part : statement->parts) {
        const bool outlives = part->kind == Node::Kind::Declare && used_outside_.contains(part->variable);
        if (outlives && !part->variable->is_pointer()) found.insert(part->variable);
      }
    }
    if (!selection_.is_region()) found.insert(parameters.begin(), parameters.end());
    for (const Variable* variable : Variables(found)) found.merge(in_lengths_of(*variable));

    std::vector<const Variable*> ordered(found.begin(), found.end());
    std::ranges::sort(ordered, {}, [&](const Variable* variable) {
      const auto position = std::ranges::find(parameters, variable) - parameters.begin();
      return std::tuple(position, variable->spot.file == unit_.file, variable->spot.offset, variable->id);
    });
    return ordered;
  }

  [[nodiscard]] Variables in_lengths_of(const Variable& array) const {
    Variables found;
    for (const CType* level = &array.type; level != nullptr; level = level->element) {
      if (level->length != nullptr) found.merge(mentioned_in(*level->length));
    }
    for (const Variable* length : found) {
      if (touched_outside_.contains(length)) {
        refuse(array.spot, fmt::format("'{}' into a region, since its length '{}' changes outside it",
                                       array.name, length->name));
      }
    }
    return found;
  }

  [[nodiscard]] Port::Kind kind_of(const Variable& variable) const {
    const bool is_static = variable.storage == Variable::Storage::Static;
    const bool is_changed = changed_.contains(&variable);
    const bool is_seen_later = is_static || (selection_.is_region() && selection_.is_read_later(variable));
    const bool is_handed_in = fate_in(*selection_.code, variable) == Fate::MayBeRead;
    if (variable.is_pointer()) {
      if (is_seen_later && assigned_in(*selection_.code).contains(&variable)) {
        refuse(selection_.code->spot,
               fmt::format("code that changes the pointer '{}' for later code to use", variable.name));
      }
      return is_handed_in || !is_changed ? Port::Kind::Shared : Port::Kind::Private;
    }
    const Node* initializer = variable.initializer;
    if (variable.type.leaf().is_const && initializer != nullptr && is_constant(*initializer))
      return Port::Kind::Constant;
    if (variable.type.has_elements()) {
      const bool repeats = std::ranges::any_of(selection_.around, &Node::is_loop);
      const bool is_scratch =
          !is_static && !repeats && initializer == nullptr && !used_outside_.contains(&variable);
      return is_scratch ? Port::Kind::Private : Port::Kind::Shared;
    }
    if (is_changed && is_seen_later) return Port::Kind::Shared;
    return is_handed_in || !is_changed || !selection_.is_region() ? Port::Kind::Value : Port::Kind::Private;
  }

  [[nodiscard]] bool is_set_by_a_function(const Variable& global) const {
    return global.storage == Variable::Storage::Static &&
           std::ranges::any_of(unit_.routines, [&](const Routine& routine) {
             return routine.body != nullptr && !keeps_constant_value(global, *routine.body);
           });
  }

  // A constant that some call in the file passes for a parameter.
  [[nodiscard]] const Node* passed_value(const Variable& parameter) const {
    const std::vector<const Variable*>& parameters = selection_.routine->parameters;
    const size_t position = std::ranges::find(parameters, &parameter) - parameters.begin();
    const Node* found = nullptr;
    for (const Routine& caller : unit_.routines) {
      if (position == parameters.size() || caller.body == nullptr) continue;
      walk(*caller.body, Calls::Skipped, [&](const Node& node) {
        if (found != nullptr || node.callee != selection_.routine || position >= node.parts.size()) return;
        const Variable* passed = variable_of(node[position]);
        if (is_constant(node[position])) found = node.parts[position];
        if (passed != nullptr && keeps_constant_value(*passed, *caller.body)) found = passed->initializer;
      });
    }
    return found;
  }

  const Unit& unit_;
  const Selection& selection_;
  Variables changed_;
  Variables used_outside_;
  Variables touched_outside_;  // may be written outside the region
};

// The variables whose memory a pointer may have come to point into, outside the region.
void add_origins(const Variable& pointer, const Selection& selection, Variables& origins) {
  if (!origins.insert(&pointer).second || !pointer.type.has_elements()) return;
  const auto add_from = [&](const Node& value) {
    if (!value.type.has_elements() && value.kind != Node::Kind::List) return;
    for (const Variable* source : addressed_in(value)) origins.insert(source);
    walk(value, Calls::Skipped, [&](const Node& node) {
      if (node.kind == Node::Kind::Variable && node.variable->type.has_elements() &&
          node.variable->type.leaf().kind != CType::Kind::Other)
        add_origins(*node.variable, selection, origins);
    });
  };
  if (pointer.initializer != nullptr) add_from(*pointer.initializer);
  if (!selection.is_region()) return;
  selection.walk_outside([&](const Node& node) {
    if (node.kind == Node::Kind::Assign && base_of(node[0]) == &pointer) add_from(node[1]);
  });
}

void refuse_known_overlap(const Variable& a, const Variable& b, const Selection& selection) {
  Variables first;
  Variables second;
  add_origins(a, selection, first);
  add_origins(b, selection, second);
  if (std::ranges::any_of(first, [&](const Variable* origin) { return second.contains(origin); })) {
    refuse(selection.code->spot,
           fmt::format("code in which '{}' and '{}' may overlap, as they are set from the same memory",
                       a.name, b.name));
  }
}

// One side must be a pointer, and neither may have promised otherwise.
bool may_overlap(const Variable& a, const Variable& b) {
  const auto is_reachable = [](const Variable& variable) {
    if (variable.is_pointer()) return !variable.type.is_restrict;
    return variable.storage == Variable::Storage::Static;
  };
  return (a.is_pointer() || b.is_pointer()) && is_reachable(a) && is_reachable(b);
}

}  // namespace

bool has_row_pointers(const CType& type) {
  return type.has_elements() &&
         (type.element->kind == CType::Kind::Pointer || has_row_pointers(*type.element));
}

std::vector<Port> ports_of(const Unit& unit, const Selection& selection) {
  return PortFinder(unit, selection).ports();
}

std::vector<Name> trusted_not_to_overlap(std::span<const Port> ports, const Selection& selection,
                                         const KernelData& kernel) {
  const auto is_written = [&](const Port& port) {
    const Buffer* argument = kernel.argument(port.name);
    return argument != nullptr && argument->role != Role::In;
  };
  std::vector<Name> trusted;
  for (const Port& port : ports) {
    bool is_trusted = is_written(port) && has_row_pointers(port.variable->type);
    for (const Port& other : ports) {
      const bool are_handed_in = port.kind != Port::Kind::Private && other.kind != Port::Kind::Private;
      if (&other == &port || !are_handed_in || (!is_written(port) && !is_written(other))) continue;
      refuse_known_overlap(*port.variable, *other.variable, selection);
      is_trusted |= may_overlap(*port.variable, *other.variable);
    }
    if (is_trusted) trusted.push_back(port.name);
  }
  return trusted;
}

Name kernel_spelling(std::string_view c_name) {
  std::string text(c_name);
  std::ranges::replace_if(text, [](char c) { return !is_identifier(std::string{'_', c}); }, '_');
  return Name(text.empty() || is_literal_word(text) ? text + '_' : text);
}

}  // namespace nestsmith::c_import
