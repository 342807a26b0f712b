#pragma once

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// Reads and verifies a kernel, and proves its marks. An Error's message is complete, as Source::describe
// gives it.
Kernel parse_kernel(const Source& source);
Kernel parse_kernel(std::string_view text);

}  // namespace nestsmith
