#pragma once

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// Checks scopes, unique names, types, ranks, roles and limits. Throws Error at the first statement that is wrong.
void verify(const Kernel& kernel);

}  // namespace nestsmith
