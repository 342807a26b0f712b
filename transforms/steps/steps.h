#pragma once
// The built-in steps, each defined in the file of its name, in the order in which help lists them.

#include <nestsmith/transforms/step.h>

namespace nestsmith {

StepKind split_step(), tile_step(), reorder_step(), fuse_step(), distribute_step(), unroll_step(), vectorize_step(),
    simplify_step(), specialize_step();

inline constexpr std::array builtin_steps = {split_step,  tile_step,      reorder_step,  fuse_step,      distribute_step,
                                             unroll_step, vectorize_step, simplify_step, specialize_step};

}  // namespace nestsmith
