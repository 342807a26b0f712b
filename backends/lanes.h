#pragma once
// What native code and emitted C must agree on, since a schedule is timed in one and shipped in the other.

#include <nestsmith/ir/stmt.h>

#include <algorithm>

namespace nestsmith {

// A short loop becomes straight-line code, so that the tiles which it touches have constant addresses.
inline constexpr int64_t most_unrolled_groups = 8;
// Up to the default width, an innermost loop gains too little from running groups side by side.
inline constexpr int widest_plain_mark = 16;

inline bool has_inner_loop(const Loop& loop) {
  return std::ranges::any_of(loop.body, [](const Stmt& stmt) { return stmt->has_loop; });
}

// Do the result's low bits depend only on those of the operands?
constexpr bool keeps_to_low_bits(Op op) {
  return op <= Op::Mul || (op >= Op::BitAnd && op <= Op::BitXor) || op == Op::Neg || op == Op::BitNot;
}

}  // namespace nestsmith
