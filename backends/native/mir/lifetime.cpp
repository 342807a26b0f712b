#include <nestsmith/backends/native/mir/lifetime.h>

namespace nestsmith::native {

std::vector<Lifetime> lifetimes_in(const MachineFunction& function) {
  std::vector<Lifetime> lifetimes(function.regs.size());
  for (uint32_t position = 0; position < function.code.size(); ++position) {
    const Inst& inst = function.code[position];
    for (const Reg use : inst.uses) lifetimes[use].end = read_tick(position) + 1;
    Lifetime& written = lifetimes[inst.def];
    if (written.writes++ == 0) written.begin = write_tick(position);
    written.end = write_tick(position) + 1;
  }
  lifetimes[no_reg] = {};

  // What a loop finds on entry must last through all its iterations.
  for (Lifetime& lifetime : lifetimes) {
    if (lifetime.end == 0) continue;
    const uint32_t first = position_of(lifetime.begin);
    uint32_t loop = function.loop_at(position_of(lifetime.end - 1));
    for (; loop != 0 && function.begin_of(loop) > first; loop = function.loops[loop].parent) {
      lifetime.end = read_tick(function.end_of(loop));
    }
  }
  return lifetimes;
}

}  // namespace nestsmith::native
