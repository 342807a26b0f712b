#include <fmt/core.h>
#include <nestsmith/ir/limits.h>

namespace nestsmith {

void check_expression_depth(int depth) {
  if (depth > limits::expression_depth) {
    throw Error(fmt::format("an expression is nested deeper than the limit of {}", limits::expression_depth));
  }
}

void check_block_depth(int depth, Location where) {
  if (depth > limits::block_depth) {
    throw Error(fmt::format("blocks are nested deeper than the limit of {}", limits::block_depth), where);
  }
}

void check_loop_depth(int depth, Location where) {
  if (depth > limits::loop_depth) {
    throw Error(fmt::format("loops are nested deeper than the limit of {}", limits::loop_depth), where);
  }
}

void check_code_size(int64_t nodes, Location where) {
  if (nodes > limits::kernel_nodes) {
    throw Error(fmt::format("the code grows past the limit of {} nodes", limits::kernel_nodes), where);
  }
}

}  // namespace nestsmith
