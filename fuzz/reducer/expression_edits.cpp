// Edits that put a literal, a part or a plainer form in the place of an expression.

#include <nestsmith/fuzz/reducer/edits.h>

#include <map>

namespace nestsmith::fuzz {
namespace {

void add_plainer_sums(const Linear& sum, Exprs& forms) {
  for (size_t i = 0; i < sum.terms.size(); ++i) {
    for (const int64_t factor : numbers_below(sum.terms[i].factor)) {
      Linear changed = sum;
      changed.terms[i].factor = factor;
      forms.push_back(sum_of(changed));
    }
  }
  for (const int64_t constant : numbers_below(sum.constant)) forms.push_back(sum_of({sum.terms, constant}));
}

void add_plainer_operations(const Expr& node, const Apply& apply, Exprs& forms) {
  std::array<Scalar, 3> values{};
  size_t known = 0;
  for (const Expr& operand : apply.args) {
    if (const auto* literal = operand.as<Const>()) values[known++] = literal->value;
  }
  if (known == apply.args.size() && apply.op != Op::Cast) {
    const Type type = apply.args.back().type();
    forms.push_back(constant(node.type(), evaluate(apply.op, type, values[0], values[1], values[2])));
  }
  if (apply.args.size() == 2 && node.type() != Type::Bool) forms.push_back(apply.args[0] + apply.args[1]);
}

// The boldest first.
Exprs plainer_forms(const Expr& node) {
  const Type type = node.type();
  Exprs forms;
  if (const std::optional<int64_t> number = node.as_int()) {
    for (const int64_t lower : numbers_below(*number)) forms.push_back(literal_of(type, lower));
    return forms;
  }
  forms = {literal_of(type, 0), literal_of(type, 1)};
  for_each_child(node, [&](const Expr& child) { forms.push_back(as_type(type, child)); });
  if (type != Type::Bool) forms.push_back(literal_of(type, 2));
  // A part that is of no use alone may still hide one that is.
  for_each_child(node, [&](const Expr& child) {
    for_each_child(child, [&](const Expr& part) { forms.push_back(as_type(type, part)); });
  });
  if (const auto* sum = node.as<Linear>()) add_plainer_sums(*sum, forms);
  if (const auto* apply = node.as<Apply>()) add_plainer_operations(node, *apply, forms);
  return forms;
}

// Counts nodes down, parents first, and replaces the one at zero.
Expr with_node_replaced(const Expr& expr, int64_t& countdown, const Expr& form) {
  if (countdown < 0) return expr;
  if (countdown-- == 0) return form;
  return map_children(expr, [&](const Expr& child) { return with_node_replaced(child, countdown, form); });
}

Expr with_all_replaced(const Expr& expr, const Expr& old, const Expr& form) {
  if (expr == old) return form;
  return map_children(expr, [&](const Expr& child) { return with_all_replaced(child, old, form); });
}

}  // namespace

void shorten_expressions(const Outline& outline, KernelEdits& edits) {
  Exprs nodes;
  std::map<uint64_t, int> occurrences;
  for_each_root(*outline.kernel(), [&](const Expr& root) {
    for_each_node(root, [&](const Expr& node) {
      nodes.push_back(node);
      ++occurrences[node->hash];
    });
  });
  for (int64_t place = 0; place < std::ssize(nodes); ++place) {
    const Expr& node = nodes[place];
    const Exprs forms = plainer_forms(node);
    // Two accesses to one cell, or a bound and its dimension, must change together.
    if (std::exchange(occurrences[node->hash], 0) > 1) {
      for (const Expr& form : forms) {
        edits.emplace_back([&outline, node, form] {
          return map_roots(*outline.kernel(),
                           [&](const Expr& root) { return with_all_replaced(root, node, form); });
        });
      }
    }
    for (const Expr& form : forms) {
      edits.emplace_back([&outline, place, form] {
        int64_t countdown = place;
        return map_roots(*outline.kernel(),
                         [&](const Expr& root) { return with_node_replaced(root, countdown, form); });
      });
    }
  }
}

}  // namespace nestsmith::fuzz
