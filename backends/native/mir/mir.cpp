#include <nestsmith/backends/native/mir/mir.h>

#include <utility>

namespace nestsmith::native {

void MachineFunction::lay_out() {
  std::vector<uint32_t> next(blocks.size());
  bool sorted = true;
  uint32_t previous = 0;
  for (const Inst& inst : code) {
    if (inst.kind == Kind::Removed) continue;
    ++next[inst.block];
    sorted &= previous <= inst.block;
    previous = inst.block;
  }
  uint32_t size = 0;
  for (size_t block = 0; block < blocks.size(); ++block) {
    blocks[block].first = size;
    size += std::exchange(next[block], size);
  }
  if (sorted) {
    std::erase_if(code, [](const Inst& inst) { return inst.kind == Kind::Removed; });
    return;
  }
  std::vector<Inst> ordered(size);
  for (const Inst& inst : code) {
    if (inst.kind != Kind::Removed) ordered[next[inst.block]++] = inst;
  }
  code = std::move(ordered);
}

}  // namespace nestsmith::native
