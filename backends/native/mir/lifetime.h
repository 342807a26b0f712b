#pragma once
// When each register is live. Control flow is structured, so that is one span of the code.

#include <nestsmith/backends/native/mir/mir.h>

namespace nestsmith::native {

// An instruction takes three ticks: it reads, it clobbers, and it writes.
constexpr uint32_t ticks_per_inst = 3;
constexpr uint32_t read_tick(uint32_t position) { return position * ticks_per_inst; }
constexpr uint32_t clobber_tick(uint32_t position) { return read_tick(position) + 1; }
constexpr uint32_t write_tick(uint32_t position) { return read_tick(position) + 2; }
constexpr uint32_t position_of(uint32_t tick) { return tick / ticks_per_inst; }

struct Lifetime {
  uint32_t begin = 0;  // ticks; `end` is excluded, and is 0 for a register that is not used
  uint32_t end = 0;
  uint32_t writes = 0;
};

// By register.
std::vector<Lifetime> lifetimes_in(const MachineFunction& function);

}  // namespace nestsmith::native
