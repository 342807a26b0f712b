#pragma once

#include <nestsmith/ir/expr.h>

namespace nestsmith {

// `a < b ? a : b` as min(a, b), and its kin; null for any other expression. Floats keep their NaNs and the
// signs of their zeros, so only integers may compare with <= or >=.
Expr as_min_or_max(const Expr& expr);

}  // namespace nestsmith
