#pragma once
// Finds temporaries that carry nothing from one iteration to the next, wherever they are declared.

#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// Does every read of the buffer in `region` find a cell that the same pass through the region has written?
bool is_written_before_read(Name buffer, std::span<const Stmt> region, const Scope& scope);

// Has the kernel always written this cell by the time it reaches `site`? `place` is the scope there, or one
// inside it.
bool is_written_before(const Outline& outline, const Site& site, Name buffer, const Exprs& cell,
                       const Scope& place);

// The kernel with a tmp declared inside every loop to whose iterations it is private; nothing if there is
// none.
std::optional<Kernel> with_tmp_sunk(const Outline& outline, Name tmp);

}  // namespace nestsmith
