#pragma once

#include <nestsmith/ir/stmt.h>

namespace nestsmith::c {

// For a block without loops or branches, gives each value of a scalar i32 `tmp` a `let` of its own, so that
// its range shows and narrow lanes can hold it. Any other block stays as it is. `fresh` gives unused names.
Block with_tmps_as_lets(const Block& block, const std::function<Name(Name)>& fresh);

}  // namespace nestsmith::c
