#pragma once
// The LoopFeatures observation: one row of numbers for each loop.

#include <nestsmith/env/observe/value.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// Loops have slots in print order. Those past the last slot have no row.
inline constexpr int max_loop_slots = 16;
inline constexpr float max_loop_feature = 64;

std::span<const std::string_view> loop_feature_names();

// Of shape [max_loop_slots, features], with rows of zeros after the last loop.
NdArray<float> loop_features(const Kernel& kernel);

}  // namespace nestsmith
