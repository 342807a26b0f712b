#pragma once
// The InstCount observation: how many nodes of each kind a kernel has.

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// "Add", "Sub" and so on.
std::string_view opcode_name(Op op);

// TotalInsts, TotalBlocks and TotalFuncs, and then the kinds of node, whose counts add up to the first.
const std::vector<std::string>& inst_count_names();
std::vector<int64_t> inst_count(const Kernel& kernel);

}  // namespace nestsmith
