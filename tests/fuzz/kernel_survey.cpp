#include "kernel_survey.h"

#include <nestsmith/ir/analysis/interval.h>
#include <nestsmith/ir/traverse.h>

#include <cmath>

namespace nestsmith::fuzz {

KernelSurvey::KernelSurvey(Kernel surveyed) : kernel(std::move(surveyed)) {
  add(kernel->body, {});
  for (const Function& function : kernel->functions)
    for_each_node(function.body, [&](const Expr& node) { nodes.push_back(node); });
  for (const Statement& at : statements) {
    for_each_expr(at.stmt, [&](const Expr& expr) {
      for_each_node(expr, [&](const Expr& node) {
        nodes.push_back(node);
        if (const auto* read = node.as<Load>()) touches.push_back({&at, read->buffer, read->indices, false});
      });
    });
    if (const auto* store = at.stmt.as<Store>())
      touches.push_back({&at, store->buffer, store->indices, true});
  }
}

void KernelSurvey::add(const Block& block, const Statement& around) {
  for (const Stmt& stmt : block) {
    Statement inside{stmt, around.loops, around.guarded};
    statements.push_back(inside);
    if (const auto* loop = stmt.as<Loop>()) inside.loops.push_back(loop);
    inside.guarded |= stmt.as<If>() != nullptr;
    for_each_block(stmt, [&](const Block& inner) { add(inner, inside); });
  }
}

bool KernelSurvey::any_node(const std::function<bool(const Expr&)>& fits) const {
  return std::ranges::any_of(nodes, fits);
}

bool KernelSurvey::any_subscript(const std::function<bool(const Expr&)>& fits) const {
  return std::ranges::any_of(touches,
                             [&](const Touch& touch) { return std::ranges::any_of(touch.indices, fits); });
}

bool KernelSurvey::any_loop(const std::function<bool(const Loop&, const Statement&)>& fits) const {
  return std::ranges::any_of(statements, [&](const Statement& at) {
    return at.stmt.as<Loop>() != nullptr && fits(*at.stmt.as<Loop>(), at);
  });
}

bool KernelSurvey::any_store(const std::function<bool(const Store&, const Statement&)>& fits) const {
  return std::ranges::any_of(statements, [&](const Statement& at) {
    return at.stmt.as<Store>() != nullptr && fits(*at.stmt.as<Store>(), at);
  });
}

bool KernelSurvey::any_pair(const std::function<bool(const Touch&, const Touch&)>& fits) const {
  return std::ranges::any_of(touches, [&](const Touch& write) {
    return write.writes && std::ranges::any_of(touches, [&](const Touch& other) {
             return &other != &write && other.buffer == write.buffer && fits(write, other);
           });
  });
}

const Loop* KernelSurvey::loop_of(const Expr& var) const {
  for (const Statement& at : statements) {
    const auto* loop = at.stmt.as<Loop>();
    if (loop != nullptr && var.as<Var>() != nullptr && var.as<Var>()->name == loop->var) return loop;
  }
  return nullptr;
}

std::vector<Term> KernelSurvey::loop_terms(const Expr& sum) const {
  std::vector<Term> terms = terms_of(sum).terms;
  std::erase_if(terms, [&](const Term& term) { return loop_of(term.atom) == nullptr; });
  return terms;
}

const Buffer& KernelSurvey::buffer(Name name) const {
  if (const Buffer* argument = kernel->argument(name)) return *argument;
  return *std::ranges::find(statements, name, [](const Statement& at) {
            return name_of(at.stmt);
          })->stmt.as<Buffer>();
}

// In the body: a function's parameter may have a loop's name.
bool KernelSurvey::applies_to_loops(Op a, Op b) const {
  bool found = false;
  const auto check = [&](const Expr& node) {
    const auto* apply = node.as<Apply>();
    found |= apply != nullptr && (apply->op == a || apply->op == b) && !loop_terms(apply->args[0]).empty();
  };
  for (const Statement& at : statements)
    for_each_expr(at.stmt, [&](const Expr& expr) { for_each_node(expr, check); });
  return found;
}

// An offset that undoes a loop's start does not count.
bool KernelSurvey::has_offset(const Expr& subscript) const {
  const Linear sum = terms_of(subscript);
  if (sum.terms.size() != 1 || sum.terms[0].factor != 1 || sum.constant == 0) return false;
  const Loop* loop = loop_of(sum.terms[0].atom);
  return loop != nullptr && loop->lo.as_int() == 0;
}

std::optional<bool> KernelSurvey::contains(Feature feature) const {
  const auto has_statement = [&](const auto& fits) {
    return std::ranges::any_of(statements, fits, &Statement::stmt);
  };
  const auto has_operator = [&](const auto& fits) {
    return any_node(
        [&](const Expr& node) { return node.as<Apply>() != nullptr && fits(node.as<Apply>()->op); });
  };
  const auto has_function = [&](const auto& fits) { return std::ranges::any_of(kernel->functions, fits); };
  const auto calls = [](const Function& caller, const Function& callee) {
    bool found = false;
    for_each_node(caller.body, [&](const Expr& node) {
      found |= node.as<Call>() != nullptr && node.as<Call>()->function == callee.name;
    });
    return found;
  };
  switch (feature) {
    case Feature::Sizes: return !kernel->sizes.empty();
    case Feature::Starts:
      return any_loop([](const Loop& loop, auto&) { return loop.lo.as_int().value_or(0) != 0; });
    case Feature::Triangles:
      return any_loop([&](const Loop& loop, auto&) {
        return !loop_terms(loop.lo).empty() || !loop_terms(loop.hi).empty();
      });
    case Feature::DataBounds:
      return any_loop([](const Loop& loop, auto&) { return loop.lo->has_load || loop.hi->has_load; });
    case Feature::Stencils:
      return any_subscript([&](const Expr& subscript) { return has_offset(subscript); });
    case Feature::Strides:
      return any_subscript([&](const Expr& subscript) {
        const std::vector<Term> terms = loop_terms(subscript);
        return terms.size() > 1 || (terms.size() == 1 && terms[0].factor != 1);
      });
    case Feature::DivMod: return applies_to_loops(Op::Div, Op::Mod);
    case Feature::Clamps: return applies_to_loops(Op::Min, Op::Max);
    case Feature::Gathers: return any_subscript([](const Expr& subscript) { return subscript->has_load; });
    case Feature::InPlace:
      return any_pair([](const Touch& write, const Touch& other) { return write.at == other.at; });
    case Feature::Reductions:
      return any_store([](const Store& store, auto&) { return store.update.has_value(); });
    case Feature::Guards: return has_statement([](const Stmt& stmt) { return stmt.as<If>() != nullptr; });
    case Feature::Selects: return has_operator([](Op op) { return op == Op::Select; });
    case Feature::Lets: return has_statement([](const Stmt& stmt) { return stmt.as<Let>() != nullptr; });
    case Feature::Temporaries:
      return has_statement([](const Stmt& stmt) { return stmt.as<Buffer>() != nullptr; });
    case Feature::Functions: return !kernel->functions.empty();
    case Feature::Recursion:
      return has_function([&](const Function& f) {
        return has_function([&](const Function& g) { return calls(f, g) && calls(g, f); });
      });
    case Feature::MixedTypes:
      return std::ranges::any_of(touches, [&](const Touch& touch) {
        return buffer(touch.buffer).type != buffer(touches[0].buffer).type;
      });
    case Feature::LibraryMath: return has_operator(is_library_function);
    case Feature::EdgeValues: return any_node(is_edge_literal);
    case Feature::Relaxed: return kernel->relaxed;
    case Feature::Marks: return any_loop([](const Loop& loop, auto&) { return loop.written_marks().any(); });
    case Feature::Hints:
      return has_function([](const Function& f) { return f.movable || f.iterative; }) ||
             has_statement([](const Stmt& stmt) {
               return stmt.as<If>() != nullptr && stmt.as<If>()->likelihood != Likelihood::Unknown;
             });
    case Feature::Stages: return kernel->without.any();
    default: return std::nullopt;
  }
}

bool is_edge_literal(const Expr& expr) {
  const auto* literal = expr.as<Const>();
  if (literal == nullptr || expr.type() == Type::Bool) return false;
  if (const std::optional<int64_t> value = expr.as_int())
    return value == Interval::of(expr.type()).lo || value == Interval::of(expr.type()).hi;
  const auto value = convert(literal->value, expr.type(), Type::F64).as<double>();
  return value == 0 ? std::signbit(value) : !(std::abs(value) > 1e-38 && std::abs(value) < 1e38);
}

}  // namespace nestsmith::fuzz
