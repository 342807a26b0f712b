#pragma once
// The names of what steps create and copy.

#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// `wanted`, or if the kernel has that, `wanted` with the lowest free suffix.
Name fresh_name(const Outline& outline, std::string_view wanted);

// Checks names that the user chose: they must differ, and be new unless the step frees them.
Verdict check_new_names(const Outline& outline, std::span<const Name> names, std::span<const Name> freed = {});

// Fills in a name that the user left out, or checks the one that they chose.
Verdict settle_name(const Outline& outline, Name& name, std::string_view fallback, std::span<const Name> freed = {});

// Gives each repeated declaration or label the lowest free suffix, in print order. The first keeps its name, unless
// another lies in `main`.
Kernel with_unique_names(const Kernel& kernel, const Stmt& main = {});

// Renames a loop, a let or a tmp, with its uses.
Block renamed(const Block& block, Name from, Name to);

}  // namespace nestsmith
