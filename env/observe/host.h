#pragma once
// The observations that ask the machine: its processor, and its clang.

#include <nestsmith/backends/c/toolchain.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// A JSON object with the processor's name, its cores, and the size and count of each kind of cache.
const std::string& cpu_info();

// Compiles the kernel's C to unoptimised LLVM bitcode, and gives the path of that. Throws Error if there is
// no clang, which the environment variable CLANG may name.
std::string write_bitcode(const Kernel& kernel, ScratchFolder& folder);

}  // namespace nestsmith
