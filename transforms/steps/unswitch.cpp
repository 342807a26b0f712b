// for i { if c { A } else { B } }   =>   if c { for i { A } } else { for i_2 { B } }
// The condition must be the same in every iteration, and must not fault where the loop would not have reached
// it.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/steps/steps.h>

namespace nestsmith {
namespace {

// Takes one condition to be known, wherever a branch or a lazy operator tests it.
class Assumption {
 public:
  Assumption(Expr condition, bool value) : condition_(std::move(condition)), value_(value) {}

  [[nodiscard]] Block in(const Block& block) const {
    Block result;
    for (const Stmt& stmt : block) {
      const Stmt mapped =
          map_parts(stmt, [&](const Expr& e) { return in(e); }, [&](const Block& b) { return in(b); });
      const auto* branch = mapped.as<If>();
      if (branch != nullptr && branch->condition.as_int()) {
        append(result, branch->condition.as_int() == 1 ? branch->then_body : branch->else_body);
      } else if (mapped->depth > 1 || stmt->depth == 1) {
        result.push_back(mapped);
      }
    }
    return result;
  }

 private:
  [[nodiscard]] Expr in(const Expr& expr) const {
    if (expr == condition_) return boolean(value_);
    if (expr->size <= condition_->size) return expr;
    Expr mapped = map_children(expr, [&](const Expr& child) { return in(child); });
    const auto* apply = mapped.as<Apply>();
    if (apply == nullptr || mapped.same_node(expr)) return mapped;
    const Exprs& args = apply->args;
    const auto has = [&](int64_t truth) { return args[0].as_int() == truth || args[1].as_int() == truth; };
    switch (apply->op) {
      case Op::Not: return negation(args[0]);
      case Op::And: return has(0) ? boolean(false) : both(args[0], args[1]);
      case Op::Or: return has(1) ? boolean(true) : either(args[0], args[1]);
      case Op::Select: return args[0].as_int() ? args[args[0].as_int() == 1 ? 1 : 2] : mapped;
      default: return mapped;
    }
  }

  Expr condition_;
  bool value_;
};

struct Unswitch : OnOneLoop {
  static constexpr StepInfo info{"unswitch",
                                 "Moves a branch that is the same in every iteration outside its loop.", 24};

  struct Plan {
    const Site* site;
    Expr written;  // as the loop tests it
    Expr hoisted;  // as it is tested before the loop
  };

  // The first part of a condition that can be tested before the loop.
  static std::optional<Plan> hoistable(const Outline& outline, const Site& loop, const Site& user,
                                       const Expr& test, bool always_tested) {
    if (test.as<Const>() != nullptr) return std::nullopt;
    const Scope& scope = outline.scope(loop);
    const Expr expanded = with_lets_expanded(test, user, loop, [](const Let&) { return true; });
    // Arithmetic that wraps in a let or in `?:` would be an error in a guard.
    const bool keeps_meaning = (always_tested && expanded == test) || !scope.may_overflow(expanded);
    if (!varies_in(expanded, loop) && keeps_meaning) {
      if (is_safe_to_evaluate(expanded, scope)) return Plan{&loop, test, expanded};
      const Expr runs = lt(loop.loop().lo, loop.loop().hi);
      if (always_tested) return Plan{&loop, test, both(scope.proves(runs) ? boolean(true) : runs, expanded)};
    }
    const auto* apply = test.as<Apply>();
    if (apply == nullptr || (apply->op != Op::And && apply->op != Op::Or && apply->op != Op::Not))
      return std::nullopt;
    std::optional<Plan> first = hoistable(outline, loop, user, apply->args[0], always_tested);
    return first || apply->op == Op::Not ? first : hoistable(outline, loop, user, apply->args[1], false);
  }

  [[nodiscard]] Result<Plan> match(const Outline& outline) const {
    const Result<const Site*> found = outline.loop(loop);
    if (!found) return refused(found);
    const Site& site = **found;
    std::optional<Plan> plan;
    for (const Site& user : site.inside()) {
      const auto* branch = user.stmt->as<If>();
      if (!plan && branch != nullptr)
        plan = hoistable(outline, site, user, branch->condition, user.parent == &site);
    }
    for (const Site& user : site.inside()) {
      for_each_expr(*user.stmt, [&](const Expr& expr) {
        for_each_node(expr, [&](const Expr& node) {
          const Exprs* arms = operands_of(node, Op::Select);
          if (!plan && arms != nullptr) plan = hoistable(outline, site, user, arms->front(), false);
        });
      });
    }
    if (plan) return *plan;
    return unsupported(fmt::format("loop {} has no condition that can be tested once, before it", loop));
  }

  static Kernel apply(const Outline& outline, const Plan& plan) {
    const Loop& old = plan.site->loop();
    const Location where = (*plan.site->stmt)->where;
    const auto version = [&](bool value) {
      return rebuilt(old, old.lo, old.hi, Assumption(plan.written, value).in(old.body), where);
    };
    If branch{plan.hoisted, {version(true)}, {version(false)}};
    if (std::ranges::all_of(branch.else_body[0].as<Loop>()->body, is_declaration)) branch.else_body.clear();
    return outline.replace(*plan.site, {statement(std::move(branch), where)});
  }
};

}  // namespace

StepKind unswitch_step() { return define<Unswitch>(); }

}  // namespace nestsmith
