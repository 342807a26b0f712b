#pragma once
// Inputs that are meant to tell two kernels apart.

#include <nestsmith/ir/run/tensor.h>

namespace nestsmith::fuzz {

enum class InputStyle : uint8_t {
  Plain,   // those of seeded_arguments()
  Coarse,  // few distinct values of few bits: ties occur, and short sums and products are exact
  Wide,    // each argument has its own scale, and perhaps one sign, which gets past clamps
  Edges,   // some cells hold NaN, infinities, zeros, the ends of their type, or the kernel's own literals
};

inline constexpr std::array<std::string_view, 4> input_style_names = {"plain", "coarse", "wide", "edges"};

// Those that may show what plain inputs do not.
inline constexpr std::array searching_styles = {InputStyle::Coarse, InputStyle::Wide, InputStyle::Edges};

struct InputRecipe {
  uint64_t seed = 0;
  InputStyle style = InputStyle::Plain;
  // Else arguments that feed subscripts or bounds stay plain, and so in range.
  bool may_leave_range = false;
};

// `out` cells start with values that show if they are overwritten. Literals also come from `other`, if given.
Arguments trial_arguments(const Kernel& kernel, const InputRecipe& recipe, const Kernel* other = nullptr);

}  // namespace nestsmith::fuzz
