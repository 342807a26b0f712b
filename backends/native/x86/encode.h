#pragma once
// Allocated machine functions as x86-64 bytes, and those bytes as text.

#include <nestsmith/backends/native/isa.h>
#include <nestsmith/backends/native/regalloc/allocation.h>
#include <nestsmith/backends/native/runtime/workspace.h>

#include <string>

namespace nestsmith::native {

// Gives 0, or one more than the fault site that stopped the run.
using EntryPoint = uint32_t (*)(WorkspaceHeader*);

// Can be copied to any address that is a multiple of 64.
struct Image {
  std::vector<uint8_t> bytes;  // the entry point first, and constants after the code
  size_t code_bytes = 0;
  size_t entry_frame_bytes = 0;
  size_t call_frame_bytes = 0;  // the most stack that one call takes
};

// The first function is the entry point.
Image encode(std::span<const MachineFunction> functions, std::span<const Allocation> allocations, Isa isa);

// Intel syntax, one instruction to a line, each after its offset.
std::string disassemble(std::span<const std::byte> code);

}  // namespace nestsmith::native
