#pragma once
// What calls do.

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith {

// Can calling this function lead to a function that calls itself?
bool may_recurse(const KernelData& kernel, Name function);
bool may_recurse(const KernelData& kernel, const Expr& expr);

// The callee's body with the arguments in place of its parameters.
Expr inlined(const KernelData& kernel, const Call& call);

// Inlines the calls of integer functions that call no others, so that index arithmetic shows.
Expr with_calls_inlined(const Expr& expr, const Scope& scope);

}  // namespace nestsmith
