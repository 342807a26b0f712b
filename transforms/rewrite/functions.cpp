#include <nestsmith/ir/name_map.h>
#include <nestsmith/transforms/rewrite/functions.h>

namespace nestsmith {

// Each parameter is a let of a load, about which nothing is known. The kernel's own names must not show.
Scope scope_in(const Function& function) {
  Scope scope{Kernel(KernelData())};
  for (const auto& [name, type] : function.parameters) {
    if (!is_integer(type)) continue;
    scope = scope.after(statement(Let{name, load(Name("#" + name.str()), type)}));
  }
  return scope;
}

bool calls_are_movable(const KernelData& kernel, const Expr& expr) {
  bool movable = true;
  for_each_call(expr,
                [&](const Call& call) { movable = movable && kernel.function(call.function)->movable; });
  return movable;
}

Kernel without_unused_functions(const Kernel& kernel) {
  if (kernel->functions.empty()) return kernel;
  NameMap<bool> reached;
  std::vector<Name> pending;
  const auto reach = [&](const Call& call) {
    if (!std::exchange(reached[call.function], true)) pending.push_back(call.function);
  };
  for_each_call(kernel->body, reach);
  while (!pending.empty()) {
    const Name next = pending.back();
    pending.pop_back();
    for_each_call(kernel->function(next)->body, reach);
  }
  KernelData data = *kernel;
  std::erase_if(data.functions, [&](const Function& function) { return !reached[function.name]; });
  return Kernel(std::move(data));
}

}  // namespace nestsmith
