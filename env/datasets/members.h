#pragma once
// The members of the built-in datasets.

#include <nestsmith/env/datasets.h>

namespace nestsmith {

// The dataset that a kernel's bare name stands for. Empty if no kernel has that name.
std::string_view home_dataset(std::string_view kernel);

// "; did you mean 'x'?" if a kernel's name is close to `word`, else nothing.
std::string suggest_benchmark(std::string_view word);

// Throws Error unless a dataset of datasets() has that member.
std::string canonical_member(const Dataset& dataset, const std::string& member);

// Takes a dataset's name and one of its canonical members.
Kernel member_kernel(std::string_view dataset, std::string_view member);

}  // namespace nestsmith
