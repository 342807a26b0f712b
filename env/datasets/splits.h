#pragma once
// The train and test splits. Whole algorithms go to one side, so that no test kernel is a variant of one that
// an agent was trained on.

#include <cstdint>
#include <span>
#include <string_view>

namespace nestsmith {

enum class Split : uint8_t { Train, Test };

// Throws Error unless it is "train" or "test".
Split split_named(std::string_view name);

Split split_of(std::string_view algorithm);

// What the datasets know of a built-in kernel.
struct CatalogEntry {
  std::string_view name;
  std::string_view algorithm;
  // Sizes at which its arguments fill more than 2 MiB. Empty where a run would then take far too long.
  std::string_view large_sizes;
};

std::span<const CatalogEntry> kernel_catalog();

}  // namespace nestsmith
