// The allocation checker. It runs the allocated code on symbols: each physical register and frame slot holds
// "the current value of virtual register v", or nothing. A write to v makes every older copy stale, and where
// paths meet, only what they agree on is kept. At the fixed point, every source must be where its instruction
// reads it.

#include <fmt/core.h>
#include <nestsmith/backends/native/regalloc/allocation.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <stdexcept>

namespace nestsmith::native {
namespace {

class Checker {
 public:
  Checker(const MachineFunction& function, const RegisterFile& file, const Allocation& allocation)
      : function_(function), file_(file), allocation_(allocation), writes_(function.regs.size()) {
    for (const Inst& inst : function.code) ++writes_[inst.def];
  }

  void run() {
    check_order();
    number_slots();
    entries_.resize(function_.blocks.size());
    entries_[0] = Holdings(max_physical_regs + slots_.size(), no_reg);
    // What is held only shrinks from one sweep to the next, so a source found missing stays missing.
    do {
      changed_ = false;
      sweep();
    } while (changed_);
  }

 private:
  using Holdings = std::vector<Reg>;  // physical registers, then slots

  [[noreturn, gnu::cold]] void reject(const char* problem) const {
    throw std::logic_error(fmt::format("wrong register allocation at step {}: {}", step_, problem));
  }

  void require(bool holds, const char* problem) const {
    if (!holds) reject(problem);
  }

  // Every instruction runs once, in order and in its block; only a constant may be left to its copies.
  void check_order() {
    uint32_t expected = 0;
    uint32_t block = 0;
    bool block_ended = false;
    const auto skip_to = [&](size_t position) {
      for (; expected < position; ++expected) {
        require(is_constant(function_.code[expected]), "an instruction is missing");
      }
    };
    for (step_ = 0; step_ < allocation_.code.size(); ++step_) {
      const AllocatedInst& step = allocation_.code[step_];
      require(step.block >= block + (block_ended ? 1 : 0) && step.block < function_.blocks.size(),
              "wrong block");
      block = step.block;
      block_ended = false;
      if (step.action == Action::Spill || step.action == Action::Reload) continue;
      require(step.inst < function_.code.size(), "no such instruction");
      if (step.action != Action::Run) continue;
      const Inst& inst = function_.code[step.inst];
      require(step.inst >= expected && inst.block == block, "an instruction is out of place");
      skip_to(step.inst);
      ++expected;
      block_ended = inst.kind == Kind::Jump || inst.kind == Kind::Branch;
    }
    skip_to(function_.code.size());
  }

  void number_slots() {
    for (step_ = 0; step_ < allocation_.code.size(); ++step_) {
      const AllocatedInst& step = allocation_.code[step_];
      if (step.action != Action::Spill && step.action != Action::Reload) continue;
      const uint32_t bytes = file_.spill_bytes[static_cast<size_t>(step.type)];
      const Slot slot{max_physical_regs + slots_.size(), bytes};
      require(slots_.try_emplace(step.frame_offset, slot).first->second.bytes == bytes,
              "a slot has two sizes");
    }
    uint32_t end = 0;
    for (const auto& [offset, slot] : slots_) {
      require(offset >= end && offset + slot.bytes <= allocation_.frame_bytes, "a slot overlaps something");
      end = offset + slot.bytes;
    }
  }

  void sweep() {
    step_ = 0;
    Holdings held;
    for (uint32_t block = 0; block < function_.blocks.size(); ++block) {
      require(entries_[block].has_value(), "a block cannot be reached");
      held = *entries_[block];
      bool falls_through = block + 1 < function_.blocks.size();
      for (; step_ < allocation_.code.size() && allocation_.code[step_].block == block; ++step_) {
        const AllocatedInst& step = allocation_.code[step_];
        interpret(step, held);
        if (step.action != Action::Run) continue;
        const Inst& inst = function_.code[step.inst];
        if (inst.kind == Kind::Jump || inst.kind == Kind::Branch) flow(held, block, inst.target);
        falls_through &= inst.kind != Kind::Jump;
      }
      if (falls_through) flow(held, block, block + 1);
    }
  }

  void flow(const Holdings& held, uint32_t from, uint32_t to) {
    std::optional<Holdings>& entry = entries_[to];
    if (!entry) entry = held;
    if (*entry == held) return;
    for (size_t place = 0; place < held.size(); ++place) {
      if (Reg& known = (*entry)[place]; known != held[place] && known != no_reg) {
        known = no_reg;
        changed_ |= to <= from;
      }
    }
  }

  void interpret(const AllocatedInst& step, Holdings& held) const {
    switch (step.action) {
      case Action::Spill:
        move(held, checked(step.uses[0], step.type), slots_.at(step.frame_offset).place, step);
        break;
      case Action::Reload:
        move(held, slots_.at(step.frame_offset).place, checked(step.def, step.type), step);
        break;
      case Action::Rematerialize: {
        const Inst& inst = function_.code[step.inst];
        require(is_constant(inst), "only a constant can be repeated");
        held[checked(step.def, inst.type)] = inst.def;
        break;
      }
      case Action::Run: execute(step, function_.code[step.inst], held); break;
    }
  }

  void move(Holdings& held, size_t from, size_t to, const AllocatedInst& step) const {
    require(held[from] == no_reg || function_.regs[held[from]] == step.type,
            "a value is moved as another type");
    held[to] = held[from];
  }

  void execute(const AllocatedInst& step, const Inst& inst, Holdings& held) const {
    const Clobbers& clobbers = file_.clobbers[inst.clobbers];
    if (clobbers.before_reading) clobber(clobbers.regs, held);
    for (size_t operand = 0; operand < max_operands; ++operand) {
      const Reg use = inst.uses[operand];
      require(use == no_reg || held[checked(step.uses[operand], function_.regs[use])] == use,
              "a source is not in the register that is read");
    }
    clobber(clobbers.regs, held);
    if (inst.def == no_reg) return;
    // With one write there is no older copy: none was held when the first sweep came here.
    if (writes_[inst.def] > 1) std::ranges::replace(held, inst.def, no_reg);
    held[checked(step.def, function_.regs[inst.def])] = inst.def;
  }

  static void clobber(RegSet regs, Holdings& held) {
    for (; regs != 0; regs &= regs - 1) held[std::countr_zero(regs)] = no_reg;
  }

  [[nodiscard]] size_t checked(uint8_t reg, RegType type) const {
    require(reg < max_physical_regs && (file_.regs_for(type) >> reg & 1U) != 0,
            "a register is of the wrong class");
    return reg;
  }

  [[nodiscard]] bool is_constant(const Inst& inst) const {
    return inst.kind == Kind::Constant && writes_[inst.def] == 1;
  }

  struct Slot {
    size_t place;
    uint32_t bytes;
  };

  const MachineFunction& function_;
  const RegisterFile& file_;
  const Allocation& allocation_;
  std::vector<uint32_t> writes_;
  std::map<uint32_t, Slot> slots_;  // by frame offset
  std::vector<std::optional<Holdings>> entries_;
  size_t step_ = 0;
  bool changed_ = false;
};

}  // namespace

void check_allocation(const MachineFunction& function, const RegisterFile& file,
                      const Allocation& allocation) {
  Checker(function, file, allocation).run();
}

}  // namespace nestsmith::native
