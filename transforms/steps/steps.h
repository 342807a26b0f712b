#pragma once
// The built-in steps, in the order in which help lists them.

#include <nestsmith/transforms/step.h>

namespace nestsmith {

StepKind split_step(), tile_step(), reorder_step(), interchange_step(), fuse_step(), distribute_step(),
    flatten_step(), unroll_step(), unroll_jam_step(), vectorize_step(), vectorize_inner_step(),
    vectorize_outer_step(), parallelize_step(), normalize_step(), shift_step(), reverse_step(), skew_step(),
    slice_head_step(), slice_tail_step(), cut_step(), unswitch_step(), optimize_conditionals_step(),
    inline_step(), inline_all_step(), compute_at_step(), cache_step(), promote_step(), rfactor_step(),
    compress_step(), compress_all_step(), expand_step(), transpose_step(), split_dim_step(), simplify_step(),
    eliminate_dead_stores_step(), form_reductions_step(), contract_step(), specialize_step(), rename_step();

inline constexpr std::array builtin_steps = {split_step,
                                             tile_step,
                                             reorder_step,
                                             interchange_step,
                                             fuse_step,
                                             distribute_step,
                                             flatten_step,
                                             unroll_step,
                                             unroll_jam_step,
                                             vectorize_step,
                                             vectorize_inner_step,
                                             vectorize_outer_step,
                                             parallelize_step,
                                             normalize_step,
                                             shift_step,
                                             reverse_step,
                                             skew_step,
                                             slice_head_step,
                                             slice_tail_step,
                                             cut_step,
                                             unswitch_step,
                                             optimize_conditionals_step,
                                             inline_step,
                                             inline_all_step,
                                             compute_at_step,
                                             cache_step,
                                             promote_step,
                                             rfactor_step,
                                             compress_step,
                                             compress_all_step,
                                             expand_step,
                                             transpose_step,
                                             split_dim_step,
                                             simplify_step,
                                             eliminate_dead_stores_step,
                                             form_reductions_step,
                                             contract_step,
                                             specialize_step,
                                             rename_step};

}  // namespace nestsmith
