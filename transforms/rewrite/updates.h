#pragma once

#include <nestsmith/ir/stmt.h>

namespace nestsmith {

// `X = X + e` as `X += e`, and so for each compound store that keeps every bit. Any other store stays as it
// is.
Store as_update(Store store);

// The load of a store's own cell.
Expr cell_of(const Store& store);

}  // namespace nestsmith
