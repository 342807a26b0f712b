#pragma once
// The names of what steps create and copy.

#include <nestsmith/ir/name_pool.h>
#include <nestsmith/transforms/outline.h>

namespace nestsmith {

// `wanted`, or if the kernel has that, `wanted` with the lowest free suffix.
Name fresh_name(const Outline& outline, std::string_view wanted);

// A pool in which every name of the kernel is taken.
NamePool names_in_use(const Outline& outline);

// Checks names that the user chose: they must differ, and be new unless the step frees them.
Verdict check_new_names(const Outline& outline, std::span<const Name> names,
                        std::span<const Name> freed = {});

// Fills in a name that the user left out, or checks the one that they chose.
Verdict settle_name(const Outline& outline, Name& name, std::string_view fallback,
                    std::span<const Name> freed = {});

// Gives each repeated declaration or label the lowest free suffix, in print order. The first one that is not
// in a leftover keeps its name.
Kernel with_unique_names(const Kernel& kernel, std::span<const Stmt> leftovers = {});

// Gives each declaration and label the name that `choose` picks for it, and makes the uses follow.
Block renamed(const Block& block, const std::function<Name(const Stmt&)>& choose);

}  // namespace nestsmith
