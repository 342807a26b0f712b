#include <fmt/core.h>
#include <nestsmith/fuzz/reducer/edits.h>
#include <nestsmith/fuzz/reducer/false_claims.h>
#include <nestsmith/fuzz/reducer/operator_names.h>
#include <nestsmith/fuzz/subject.h>
#include <nestsmith/ir/analysis/claims.h>
#include <nestsmith/ir/analysis/frame.h>
#include <nestsmith/ir/analysis/solver.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/verify.h>
#include <nestsmith/transforms/rewrite/simplify_expr.h>

#include <unordered_map>

namespace nestsmith::fuzz {
namespace {

constexpr size_t most_systems = 100;
constexpr size_t most_conditions = 2000;
constexpr int64_t claim_budget = 20000;
constexpr uint64_t drawn_claim_inputs = 8;

// To the last bit, with all NaNs equal.
Expr same_value(const Expr& a, const Expr& b) {
  if (!is_float(a.type())) return eq(a, b);
  const Expr one = literal_of(a.type(), 1);
  return either(both(eq(a, b), eq(one / a, one / b)), negation(either(eq(a, a), eq(b, b))));
}

Expr within(const Expr& expr, Interval values) {
  const Expr number = expr.type() == Type::Bool ? as_type(Type::I64, expr) : as_index(expr);
  return both(le(integer(values.lo), number), le(number, integer(values.hi)));
}

// The loops, guards and lets of the scope, around a store to the last argument if the condition is false.
// Tmps and whatever else the scope leaves open become inputs.
Kernel refuting_kernel(const Scope& scope, const Expr& condition) {
  const Name flag("refuted__");
  KernelData data = *scope.kernel();
  data.name = flag;
  for (Buffer& argument : data.arguments) argument.role = Role::In;
  std::map<Name, Type> open;
  data.body = {statement(If{negation(condition), {statement(Store{flag, flag, {}, integer(1)})}})};
  for (const Frame* frame = &scope.frame(); frame->depth > 0; frame = frame->parent.get()) {
    if (frame->kind == Frame::Kind::Loop) {
      data.body = {statement(Loop{frame->name, frame->first, frame->second, data.body})};
    } else if (frame->kind == Frame::Kind::Guard) {
      data.body = {statement(If{frame->holds ? frame->first : negation(frame->first), data.body})};
    } else if (const auto* tmp = frame->declaration.as<Buffer>()) {
      data.arguments.push_back({tmp->name, tmp->type, tmp->dims, Role::In});
    } else if (const auto* read = frame->first.as<Load>();
               read != nullptr && scope.buffer(read->buffer) == nullptr) {
      open.emplace(frame->name, frame->first.type());  // a function's parameter
    } else {
      data.body.insert(data.body.begin(), frame->declaration);
    }
  }
  map_exprs(data.body, [&](const Expr& root) {
    for_each_node(root, [&](const Expr& node) {
      const auto* var = node.as<Var>();
      if (var != nullptr && data.size(var->name) == nullptr && scope.frame().find(var->name) == nullptr)
        open.emplace(var->name, node.type());
    });
    return root;
  });
  for (const auto& [name, type] : open) {
    if (type == Type::I64) {
      data.body = {statement(Loop{name, integer(-2), integer(4), data.body})};
    } else {
      data.arguments.push_back({name, type == Type::Bool ? Type::I32 : type, {}, Role::In});
      data.body = substitute(data.body, name, as_type(type, load(name, data.arguments.back().type)));
    }
  }
  data.arguments.push_back({flag, Type::I64, {}, Role::Out});
  return Kernel(std::move(data));
}

class ClaimTester {
 public:
  explicit ClaimTester(const Witness& witness) : witness_(witness) {}

  // The smallest part whose range is wrong.
  std::string wrong_range(const Scope& scope, const Expr& expr) {
    std::string found;
    if (expr->depth == 1 && expr.as<Load>() == nullptr && expr.as<Var>() == nullptr) return found;
    for_each_child(expr,
                   [&](const Expr& child) { found = found.empty() ? wrong_range(scope, child) : found; });
    if (!found.empty() || is_float(expr.type())) return found;
    const Interval values = scope.range(expr);
    const bool is_wrong = values != Interval::of(expr.type()) && is_refuted(scope, within(expr, values));
    return is_wrong ? fmt::format("range-{}", family_of_operation(expr)) : "";
  }

  // The smallest part of an expression that is simplified wrongly.
  Expr wrong_part(const Scope& scope, const Expr& expr, Overflow overflow) {
    Expr smallest = expr;
    for_each_node(expr, [&](const Expr& part) {
      if (part->size < smallest->size && differ(scope, part, simplified(part, scope, overflow)))
        smallest = part;
    });
    return smallest;
  }

  bool differ(const Scope& scope, const Expr& a, const Expr& b) {
    return a != b && is_refuted(scope, same_value(a, b));
  }

  // A run that faults, as on an overflow that the claim assumes away, shows nothing.
  bool is_refuted(const Scope& scope, const Expr& condition) {
    try {
      Witness probe = witness_.with_kernel(refuting_kernel(scope, condition));
      if (scope.frame().top->sizes == Sizes::Current) probe.run_sizes.clear();
      const auto [place, is_new] = verdicts_.try_emplace(probe.kernel.hash(), false);
      if (is_new && verdicts_.size() <= most_conditions) place->second = sets_flag(probe, condition);
      return place->second;
    } catch (const Error&) {
      return false;  // a step may ask about code that is not yet a kernel's
    }
  }

 private:
  static bool sets_flag(const Witness& probe, const Expr& condition) {
    verify(probe.kernel);
    const Kernel kernel = probe.sized();
    if (!has_at_most(most_explicit_cells * 16, kernel)) return false;
    const bool reads_data =
        std::ranges::any_of(std::span(kernel->arguments).first(kernel->arguments.size() - 1),
                            [&](const Buffer& each) { return mentions(kernel->body, each.name); });
    for (uint64_t draw = 0; draw <= (reads_data ? drawn_claim_inputs : 0); ++draw) {
      Arguments arguments = draw == 0 ? probe.arguments(kernel)
                                      : trial_arguments(kernel, {condition->hash + draw, InputStyle::Edges});
      arguments.back().set(0, {});
      std::ignore = interpret(kernel, pointers_to(arguments), {.budget = claim_budget});
      if (arguments.back().get(0).bits != 0) return true;
    }
    return false;
  }

  const Witness& witness_;
  std::unordered_map<uint64_t, bool> verdicts_;
};

bool has_point(const ClaimLog::EmptySystem& system) {
  const Formula* const whole = &system.formula;
  return solve_with_isl({&whole, 1}, system.variables).found();
}

}  // namespace

std::string source_of_false_claim(const Witness& witness, const std::function<void()>& work) {
  std::optional<ClaimLog> log(std::in_place);
  work();
  auto ranges = std::move(log->ranges);
  const auto proofs = std::move(log->proofs);
  const auto simplifications = std::move(log->simplifications);
  const auto systems = std::move(log->empty_systems);
  log.reset();

  if (std::ranges::any_of(std::span(systems).first(std::min(systems.size(), most_systems)), has_point))
    return "solver";
  // The solver is told ranges too, of whatever the kernel holds.
  const Outline outline(witness.kernel);
  for (const Site& site : outline.sites())
    for_each_expr(*site.stmt, [&](const Expr& expr) { ranges.push_back({outline.scope(site), expr}); });
  for (const ClaimLog::Proof& proof : proofs) ranges.push_back({proof.scope, proof.condition});
  ClaimTester tester(witness);
  for (const ClaimLog::Range& range : ranges) {
    if (std::string id = tester.wrong_range(range.scope, range.expr); !id.empty()) return id;
  }
  for (const ClaimLog::Proof& proof : proofs) {
    if (tester.is_refuted(proof.scope, proof.condition)) return "prover";
  }
  for (const ClaimLog::Simplification& claim : simplifications) {
    if (tester.differ(claim.scope, claim.before, claim.after))
      return fmt::format("simplifier-{}",
                         family_of_operation(tester.wrong_part(claim.scope, claim.before, claim.overflow)));
  }
  return "";
}

}  // namespace nestsmith::fuzz
