// Folding of loads into the instructions that use them.

#include <nestsmith/backends/native/mir/passes.h>

#include <algorithm>

namespace nestsmith::native {
namespace {

class Folding {
 public:
  explicit Folding(MachineFunction& function)
      : function_(function), regs_(function.regs.size()), stored_at_(function.buffer_bytes.size()) {
    for (const Inst& inst : function.code) {
      for (const Reg use : inst.uses) ++regs_[use].references;
      ++regs_[inst.def].references;
    }
  }

  void run() {
    for (uint32_t position = 0; position < function_.code.size(); ++position) {
      Inst& inst = function_.code[position];
      if (inst.traits.reads_memory) fold_into(inst);
      if (inst.def != no_reg) regs_[inst.def].written_at = position;
      if (inst.kind == Kind::Store || inst.kind == Kind::Call || inst.kind == Kind::Launch) {
        stored_at_[inst.kind == Kind::Store ? inst.target : volatile_buffer] = position;
      }
    }
    function_.lay_out();
  }

 private:
  struct State {
    uint32_t references = 0;
    uint32_t written_at = 0;
  };

  void fold_into(Inst& user) {
    const size_t last = user.uses[1] != no_reg ? 1 : 0;
    if (!foldable(user.uses[last], user)) {
      if (!user.traits.commutes || !foldable(user.uses[0], user)) return;
      std::swap(user.uses[0], user.uses[1]);
    }
    Inst& load = function_.code[regs_[user.uses[last]].written_at];
    user.kind = Kind::Load;
    user.uses[last] = no_reg;
    user.uses[base_operand] = load.uses[base_operand];
    user.uses[index_operand] = load.uses[index_operand];
    user.scale = load.scale;
    user.disp = load.disp;
    user.target = load.target;
    user.traits.splats |= load.traits.splats;
    load.kind = Kind::Removed;
  }

  [[nodiscard]] bool foldable(Reg reg, const Inst& user) const {
    if (regs_[reg].references != 2) return false;
    const uint32_t position = regs_[reg].written_at;
    const Inst& load = function_.code[position];
    if (load.kind != Kind::Load || load.block != user.block) return false;
    const bool fits = load.traits.splats ? user.traits.reads_splat && load.bytes == user.lane_bytes
                                         : load.traits.moves_cell && load.uses[mask_operand] == no_reg &&
                                               load.bytes == user.bytes;
    return fits && stored_at_[load.target] <= position && std::ranges::all_of(load.uses, [&](Reg use) {
             return use == no_reg || regs_[use].written_at < position;
           });
  }

  MachineFunction& function_;
  std::vector<State> regs_;
  std::vector<uint32_t> stored_at_;  // by buffer
};

}  // namespace

void fold_loads(MachineFunction& function) { Folding(function).run(); }

}  // namespace nestsmith::native
