#pragma once
// What `unroll L by N` and `unroll_jam` share.

#include <nestsmith/transforms/rewrite/nest.h>

namespace nestsmith {

// One copy of the body for each value, with the variable replaced. Throws Error at once if they would be too
// many.
Block copies_of(const Block& body, Name var, const Expr& first, int64_t count);

// The nest's first loop, now over groups of `factor` iterations with `group(first index)` as its body, and
// then a leftover loop.
Block in_groups(const Nest& nest, int64_t factor,
                const std::function<Block(const Expr&, const Scope&)>& group);

}  // namespace nestsmith
