#pragma once

#include <nestsmith/ir/expr.h>

namespace nestsmith {

// `[r + f / 3, f % 3]`, where the last extent is 3, names the cell that `[r, f]` would if rows could overrun.
// That is how `flatten` leaves a loop over adjacent cells. Gives such subscripts, or nothing.
std::optional<Exprs> as_overrunning(const Exprs& indices, int64_t last_extent);

}  // namespace nestsmith
