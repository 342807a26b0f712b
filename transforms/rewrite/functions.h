#pragma once
// What the passes ask about a kernel's functions, and do to them.

#include <nestsmith/ir/analysis/scope.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith {

template <class Visit>
void for_each_call(const Expr& expr, const Visit& visit) {
  if (!expr->has_call) return;
  if (const auto* callee = expr.as<Call>()) visit(*callee);
  for_each_child(expr, [&](const Expr& child) { for_each_call(child, visit); });
}

template <class Visit>
void for_each_call(const Block& block, const Visit& visit) {
  for_each_stmt(block, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) { for_each_call(expr, visit); });
  });
}

// What is known in the function's body: its parameters may have any values.
Scope scope_in(const Function& function);

// Is every function that `expr` calls marked `movable`?
bool calls_are_movable(const KernelData& kernel, const Expr& expr);

// The kernel without the functions that its body cannot reach.
Kernel without_unused_functions(const Kernel& kernel);

}  // namespace nestsmith
