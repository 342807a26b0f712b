// Replaces the calls of small functions that reach no recursion by their bodies, in the kernel and in other
// functions. An argument that the body uses more than once goes in a let, so that no work is repeated.

#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/rewrite/functions.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/values.h>

namespace nestsmith {
namespace {

// In nodes.
constexpr int64_t largest_callee = 300;
constexpr int64_t most_repeated_work = 32;
constexpr int64_t largest_inlined_kernel = 20000;

int64_t uses_of(Name name, const Expr& body) {
  int64_t uses = 0;
  for_each_node(body, [&](const Expr& node) {
    if (const auto* var = node.as<Var>(); var != nullptr && var->name == name) ++uses;
  });
  return uses;
}

class CallInliner {
 public:
  explicit CallInliner(const Outline& outline)
      : kernel_(*outline.kernel()),
        names_(names_in_use(outline)),
        room_(largest_inlined_kernel - size_of(kernel_.body)) {
    for (const Function& function : kernel_.functions) room_ -= function.body->size;
  }

  // With the calls in it inlined.
  Expr body_of(const Function& function) {
    if (const Expr* known = bodies_.find(function.name)) return *known;
    const Expr body = in(function.body, nullptr);
    return bodies_[function.name] = body;
  }

  // `lets` is null where none can go: in a function, or where `expr` is not always evaluated.
  Expr in(const Expr& expr, Block* lets) {
    if (!expr->has_call) return expr;
    Expr mapped = map_operands(
        expr, [&](const Expr& child, bool always) { return in(child, always ? lets : nullptr); });
    const auto* call = mapped.as<Call>();
    if (call == nullptr || room_ <= 0 || may_recurse(kernel_, call->function)) return mapped;
    const Expr opened = opened_call(*call, lets);
    return opened ? opened : mapped;
  }

 private:
  Expr opened_call(const Call& call, Block* lets) {
    const Function& callee = *kernel_.function(call.function);
    // Bounds our own stack, which goes down the whole chain of calls.
    if (callee.body->size > largest_callee || depth_ > limits::expression_depth) return {};
    depth_ += callee.body->depth;
    const Expr body = body_of(callee);
    depth_ -= callee.body->depth;
    if (body->size > largest_callee) return {};
    std::vector<Binding> bindings;
    int64_t repeated = 0;
    for (const Expr& arg : call.args) {
      const Name parameter = callee.parameters[bindings.size()].name;
      const int64_t repeats = uses_of(parameter, body) - 1;
      const bool is_free = repeats <= 0 || (arg->pure() && arg->depth == 1);
      if (!is_free && lets == nullptr)
        repeated += arg->has_call ? most_repeated_work + 1 : repeats * arg->size;
      bindings.push_back({parameter, is_free || lets == nullptr ? arg : names_.bind(parameter, arg, *lets)});
    }
    if (repeated > most_repeated_work) return {};
    room_ -= body->size + repeated;
    return substitute(body, bindings);
  }

  const KernelData& kernel_;
  ValueNames names_;
  int64_t room_;
  int depth_ = 0;
  NameMap<Expr> bodies_;
};

struct FunctionInlining : WholeKernel {
  static constexpr StepInfo info{"function_inlining",
                                 "Replaces the calls of small functions by their bodies.", 3};

  static Kernel apply(const Outline& outline, std::monostate) {
    Kernel kernel = with_stage_on(outline.kernel(), Stage::CallInlining);
    if (kernel->functions.empty()) return kernel;
    CallInliner inliner(outline);
    KernelData data = *kernel;
    data.body = map_values(data.body, outline.top_scope(),
                           [&](const Expr& expr, Block& lets) { return inliner.in(expr, &lets); });
    for (Function& function : data.functions) function.body = inliner.body_of(function);
    return without_unused_functions(Kernel(std::move(data)));
  }
};

}  // namespace

StepKind function_inlining_step() { return define<FunctionInlining>(); }

}  // namespace nestsmith
