#pragma once
// Simplifies an expression with what is known at its place. Every rule keeps the value bit for bit.

#include <nestsmith/ir/analysis/scope.h>

namespace nestsmith {

// The default is for a subscript, a bound or a guard; other values need Overflow::Wraps.
Expr simplified(const Expr& expr, const Scope& scope, Overflow overflow = Overflow::Absent);

// The number of trips that a loop makes, which is never below zero.
Expr trip_count(const Expr& lo, const Expr& hi, const Scope& scope);

// The least number from 0 to `limit` that the index is proved never to pass.
std::optional<int64_t> constant_bound(const Expr& index, const Scope& scope, int64_t limit);

// a / b rounded up, for b > 0.
inline Expr ceil_div(const Expr& a, int64_t b) { return (a + (b - 1)) / b; }

}  // namespace nestsmith
