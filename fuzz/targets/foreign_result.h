#pragma once
// Taking in the kernel that a user's transform gave. Nothing about it is trusted. Each of these throws
// StepFailure if it is invalid, has a wrong mark, has other arguments than `before`, or has become `relaxed`.

#include <nestsmith/ir/kernel.h>

namespace nestsmith::fuzz {

Kernel accept_text(const Kernel& before, std::string_view text);

// As after any step, repeated names get suffixes, and a mark that a loop already had is proved again or
// dropped.
Kernel accept_kernel(const Kernel& before, const Kernel& after);

}  // namespace nestsmith::fuzz
