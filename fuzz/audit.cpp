#include <nestsmith/fuzz/audit.h>
#include <nestsmith/fuzz/subject.h>
#include <nestsmith/ir/run/trace.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/ir/verify.h>
#include <nestsmith/transforms/forcing.h>

#include <unordered_set>

namespace nestsmith::fuzz {
namespace {

constexpr int64_t most_traced_cells = 1 << 20;
// The largest size of each draw.
constexpr std::array drawn_size_limits = {4, 8, 8, 20, 20, 40, 70, 140};

// A forced step keeps the marks that it would otherwise prove again or drop.
Block unmarked(const Block& block) {
  Block result;
  for (const Stmt& stmt : block) {
    const auto* loop = stmt.as<Loop>();
    result.push_back(loop != nullptr
                         ? statement(Loop{loop->var, loop->lo, loop->hi, unmarked(loop->body)}, stmt->where)
                         : map_parts(stmt, {}, unmarked));
  }
  return result;
}

Need need_at_sizes(const Kernel& before, const Kernel& after, std::span<const Size> sizes,
                   const InputRecipe& recipe) {
  const Kernel original = before.with_sizes(sizes);
  const Kernel changed = after.with_sizes(sizes);
  if (!has_at_most(most_traced_cells, original) || !has_at_most(most_traced_cells, changed))
    return Need::Unjudged;
  Arguments inputs = trial_arguments(original, recipe);
  const std::optional<Trace> expected = trace(original, pointers_to(inputs), interpreter_budget);
  if (!expected) return Need::Unjudged;
  const std::optional<Trace> got = trace(changed, pointers_to(inputs), 32 * interpreter_budget);
  return got && got->follows(*expected) ? Need::Needless : Need::Needed;
}

Need need_of(const Kernel& before, const Kernel& after, std::span<const Size> witness, Random& random) {
  // Only a run at the witness's sizes can show that a witness is false.
  const Need first = need_at_sizes(before, after, witness, {random.next()});
  if (first != Need::Needless) return first;
  if (need_at_sizes(before, after, {}, {random.next(), InputStyle::Coarse}) == Need::Needed)
    return Need::Needed;
  for (const int64_t most : drawn_size_limits) {
    const Kernel resized = vary_sizes(before, random, most);
    if (need_at_sizes(before, after, resized->sizes, {random.next()}) == Need::Needed) return Need::Needed;
  }
  return Need::Needless;
}

class AffineTest {
 public:
  bool holds_for(const Block& body) {
    bool all = true;
    for_each_stmt(body, [&](const Stmt& stmt) {
      const auto* let = stmt.as<Let>();
      if (let != nullptr && !is_index(let->value)) other_lets_.insert(let->name);
      const auto* store = stmt.as<Store>();
      for_each_expr(stmt, [&](const Expr& expr) {
        const bool is_value = let != nullptr || (store != nullptr && &expr == &store->value);
        all = all && (is_value ? has_affine_loads(expr) : is_index(expr));
      });
    });
    return all;
  }

 private:
  [[nodiscard]] bool is_index(const Expr& expr) const {
    if (!expr->pure() || (expr.type() != Type::I64 && expr.type() != Type::Bool)) return false;
    if (const auto* var = expr.as<Var>()) return !other_lets_.contains(var->name);
    const auto* apply = expr.as<Apply>();
    bool all = apply == nullptr || is_affine_operation(*apply);
    for_each_child(expr, [&](const Expr& child) { all = all && is_index(child); });
    return all;
  }

  // Sums and multiples are not among these: they are Linear.
  static bool is_affine_operation(const Apply& apply) {
    const Op op = apply.op;
    if (op == Op::Div || op == Op::Mod) return apply.args[1].as_int().has_value();
    return is_comparison(op) || is_lazy(op) || op == Op::Not || op == Op::Min || op == Op::Max ||
           op == Op::Abs;
  }

  [[nodiscard]] bool has_affine_loads(const Expr& value) const {
    bool all = true;
    for_each_node(value, [&](const Expr& node) {
      const auto index = std::bind_front(&AffineTest::is_index, this);
      if (const auto* read = node.as<Load>()) all = all && std::ranges::all_of(read->indices, index);
      const auto* apply = node.as<Apply>();
      if (apply == nullptr || !is_lazy(apply->op)) return;
      const bool guards_a_load = apply->args[1]->has_load || apply->args.back()->has_load;
      all = all && (!guards_a_load || index(apply->args[0]));
    });
    return all;
  }

  std::unordered_set<Name> other_lets_;
};

}  // namespace

Need audit_refusal(Step& step, const Kernel& kernel, const Refusal& refusal, Random random) {
  try {
    const Kernel before = with_numbered_stores(kernel.with_body(unmarked(kernel->body)));
    const Result<Kernel> after = forced(step, Outline(before));
    if (!after) return Need::Unjudged;
    verify(*after);
    return need_of(before, *after, refusal.sizes, random);
  } catch (const Error&) {
    return Need::Unjudged;  // a step need not give a valid kernel where it is not legal
  }
}

bool is_affine(const Kernel& kernel) { return AffineTest().holds_for(kernel->body); }

AuditCount& AuditCount::operator+=(const AuditCount& other) {
  std::ranges::transform(by_need, other.by_need, by_need.begin(), std::plus());
  return *this;
}

}  // namespace nestsmith::fuzz
