// Copy coalescing. A register that is written once takes the name of the other end of its copy, if that end
// is not written again while it lives.

#include <nestsmith/backends/native/mir/lifetime.h>
#include <nestsmith/backends/native/mir/passes.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace nestsmith::native {
namespace {

class Coalescing {
 public:
  explicit Coalescing(MachineFunction& function)
      : function_(function),
        lifetimes_(lifetimes_in(function)),
        regs_(function.regs.size()),
        following_write_(function.code.size()) {
    for (Reg reg = 0; reg < regs_.size(); ++reg) regs_[reg].name = reg;
    for (auto position = static_cast<uint32_t>(function.code.size()); position-- > 0;) {
      following_write_[position] =
          std::exchange(regs_[function.code[position].def].next_write, write_tick(position));
    }
  }

  void run() {
    for (uint32_t position = 0; position < function_.code.size(); ++position) {
      Inst& inst = function_.code[position];
      rename(inst);
      regs_[inst.def].next_write = following_write_[position];
      if (inst.kind == Kind::Declare || (inst.kind == Kind::Copy && coalesce(inst)))
        inst.kind = Kind::Removed;
      for (const Reg use : inst.uses) regs_[use].last_reference = position;
      regs_[inst.def].last_reference = position;
    }
    // Earlier references to a register that was renamed later.
    for (Inst& inst : function_.code) rename(inst);
    function_.lay_out();
  }

 private:
  struct State {
    Reg name = no_reg;
    uint32_t next_write = std::numeric_limits<uint32_t>::max();
    uint32_t last_reference = 0;
  };

  [[nodiscard]] Reg name_of(Reg reg) const { return regs_[regs_[reg].name].name; }

  void rename(Inst& inst) const {
    for (Reg& use : inst.uses) use = name_of(use);
    inst.def = name_of(inst.def);
  }

  bool coalesce(const Inst& copy) {
    const Reg from = copy.uses[0];
    const Reg to = copy.def;
    return from == to || merge(to, from) || (can_write_early(from, copy) && merge(from, to));
  }

  // Could whatever computes `value` write the copy's variable itself?
  [[nodiscard]] bool can_write_early(Reg value, const Inst& copy) const {
    const uint32_t position = position_of(lifetimes_[value].begin);
    const Inst& producer = function_.code[position];
    // A register that is both read and written would have to survive the clobbering.
    return lifetimes_[copy.def].writes > 1 && producer.block == copy.block && producer.clobbers == 0 &&
           regs_[copy.def].last_reference <= position;
  }

  bool merge(Reg value, Reg into) {
    const Lifetime& lifetime = lifetimes_[value];
    if (lifetime.writes != 1 || regs_[into].next_write < lifetime.end) return false;
    regs_[value].name = into;
    lifetimes_[into].end = std::max(lifetimes_[into].end, lifetime.end);
    return true;
  }

  MachineFunction& function_;
  std::vector<Lifetime> lifetimes_;
  std::vector<State> regs_;
  std::vector<uint32_t> following_write_;  // by position: the next write of the register written there
};

}  // namespace

void coalesce_copies(MachineFunction& function) { Coalescing(function).run(); }

}  // namespace nestsmith::native
