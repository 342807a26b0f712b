#pragma once
// The result of register allocation: a function's instructions on physical registers, with spill code.

#include <nestsmith/backends/native/mir/mir.h>

namespace nestsmith::native {

enum class Action : uint8_t {
  Run,            // the instruction `inst`
  Rematerialize,  // repeats the Constant `inst`, into `def`
  Spill,          // uses[0] to the frame
  Reload,         // from the frame into `def`
};

struct AllocatedInst {
  Action action = Action::Run;
  RegType type = RegType::Integer;
  uint8_t def = 0;
  std::array<uint8_t, max_operands> uses{};
  uint32_t inst = 0;
  uint32_t block = 0;
  uint32_t frame_offset = 0;
};

struct Allocation {
  std::vector<AllocatedInst> code;
  uint32_t frame_bytes = 0;
};

// Shares nothing with the allocator. Throws std::logic_error unless, on every path, each instruction finds
// the current value of each source in the register that it reads.
void check_allocation(const MachineFunction& function, const RegisterFile& file,
                      const Allocation& allocation);

// LLVM's score: loads, stores, copies and rematerializations, weighted by their cost and their block's
// frequency.
double spill_score(const MachineFunction& function, const Allocation& allocation);

}  // namespace nestsmith::native
