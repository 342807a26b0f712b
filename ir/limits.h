#pragma once
// The limits that docs/language.md states. Past one, we refuse at once and name it.

#include <nestsmith/ir/error.h>

namespace nestsmith::limits {

constexpr int64_t source_bytes = int64_t{16} << 20U;
constexpr int64_t size_value = 2147483647;
constexpr int expression_depth = 2000;
constexpr int block_depth = 500;
constexpr int loop_depth = 64;
constexpr int rank = 16;
// Statements and expression nodes in one kernel; this is what bounds code growth.
constexpr int64_t kernel_nodes = 2000000;
constexpr int call_depth = 20000;
constexpr int64_t buffer_bytes = int64_t{16} << 30U;
constexpr int vector_width = 64;

}  // namespace nestsmith::limits

namespace nestsmith {

// Each throws Error past its limit.
void check_expression_depth(int depth);
void check_block_depth(int depth, Location where);
void check_loop_depth(int depth, Location where);
void check_code_size(int64_t nodes, Location where = {});

}  // namespace nestsmith
