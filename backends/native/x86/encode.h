#pragma once
// Allocated machine functions as x86-64 bytes, and those bytes as text.

#include <nestsmith/backends/native/isa.h>
#include <nestsmith/backends/native/regalloc/allocation.h>
#include <nestsmith/backends/native/runtime/workspace.h>

#include <string>

namespace nestsmith::native {

// Can be copied to any address that is a multiple of 64.
struct Image {
  std::vector<uint8_t> bytes;  // with constants after the code
  std::vector<size_t> starts;  // by function
  size_t code_bytes = 0;
  size_t entry_frame_bytes = 0;  // the most that an entry point takes
  size_t call_frame_bytes = 0;   // the most stack that one call takes
};

// Each function that is not a callee becomes an EntryPoint. The first must be one.
Image encode(std::span<const MachineFunction> functions, std::span<const Allocation> allocations, Isa isa);

// Intel syntax, one instruction to a line, each after its offset.
std::string disassemble(std::span<const std::byte> code);

}  // namespace nestsmith::native
