#pragma once

#include <nestsmith/ir/stmt.h>

namespace nestsmith::c {

// May a C compiler run this loop's iterations side by side, at any width? A `vector` mark alone does not say
// so: it holds for one width, and it allows lanes to update the same cell in turn.
bool vectorizes_at_any_width(const Loop& loop);

}  // namespace nestsmith::c
