#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/name_map.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {
namespace {

class CycleFinder {
 public:
  explicit CycleFinder(const KernelData& kernel) : kernel_(kernel) {}

  bool from(Name function) {
    if (state_[function] != State::New) return state_[function] == State::Open;
    // A chain this long is as good as recursion to those who would inline it.
    constexpr int longest_chain = 100;
    if (++depth_ > longest_chain) return true;
    state_[function] = State::Open;
    if (from(kernel_.function(function)->body)) return true;
    state_[function] = State::Closed;
    --depth_;
    return false;
  }

  bool from(const Expr& expr) {
    if (!expr->has_call) return false;
    std::vector<Name> callees;
    for_each_node(expr, [&](const Expr& node) {
      if (const auto* callee = node.as<Call>()) callees.push_back(callee->function);
    });
    return std::ranges::any_of(callees, [&](Name callee) { return from(callee); });
  }

 private:
  enum class State : uint8_t { New, Open, Closed };

  const KernelData& kernel_;
  NameMap<State> state_;
  int depth_ = 0;
};

}  // namespace

bool may_recurse(const KernelData& kernel, Name function) { return CycleFinder(kernel).from(function); }
bool may_recurse(const KernelData& kernel, const Expr& expr) { return CycleFinder(kernel).from(expr); }

Expr inlined(const KernelData& kernel, const Call& call) {
  const Function& callee = *kernel.function(call.function);
  std::vector<Binding> bindings;
  bindings.reserve(call.args.size());
  for (size_t i = 0; i < call.args.size(); ++i) bindings.push_back({callee.parameters[i].name, call.args[i]});
  return substitute(callee.body, bindings);
}

Expr with_calls_inlined(const Expr& expr, const Scope& scope) {
  if (!expr->has_call) return expr;
  Expr mapped = map_children(expr, [&](const Expr& child) { return with_calls_inlined(child, scope); });
  const auto* callee = mapped.as<Call>();
  if (callee == nullptr || !is_integer(expr.type()) || may_recurse(*scope.kernel(), callee->function))
    return mapped;
  const Expr body = inlined(*scope.kernel(), *callee);
  return body->has_call || scope.may_overflow(body) ? mapped : body;
}

}  // namespace nestsmith
