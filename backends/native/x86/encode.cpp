// Encoding of whole functions: frames, control flow, and the way out after a fault.
// rbp points to the workspace, and rsp to the current function's spill slots.

#include <nestsmith/backends/native/x86/assembler.h>
#include <nestsmith/backends/native/x86/encode.h>

#include <algorithm>
#include <memory>

namespace nestsmith::native {
namespace {

constexpr size_t loop_alignment = 64;
// Padding runs once for each entry, so it pays only in loops that run often.
constexpr float least_aligned_frequency = 16;
// Upper bounds, with a step's fault stub or constant included.
constexpr size_t bytes_per_step = 96;
constexpr size_t bytes_per_function = 256;
constexpr size_t not_yet = ~size_t{0};

size_t aligned(size_t bytes, size_t alignment) { return (bytes + alignment - 1) / alignment * alignment; }

// The processor's number for a condition.
int condition_code(Cond cond) {
  constexpr std::array codes = {0x4, 0x5, 0xc, 0xd, 0xf, 0xe, 0x2, 0x3};
  return codes[static_cast<size_t>(cond)];
}

class Encoder : Assembler {
 public:
  Encoder(std::span<uint8_t> buffer, Isa isa) : Assembler(buffer, isa), file_(register_file(isa)) {}

  Image run(std::span<const MachineFunction> functions, std::span<const Allocation> allocations) {
    Image image;
    choose_saved_registers(allocations);
    for (size_t i = 0; i < functions.size(); ++i) {
      image.starts.push_back(getSize());
      if (functions[i].kind == FunctionKind::Callee) {
        image.call_frame_bytes = std::max(image.call_frame_bytes, emit_callee(functions[i], allocations[i]));
      } else {
        image.entry_frame_bytes = std::max(image.entry_frame_bytes, emit_entry(functions[i], allocations[i]));
      }
    }
    for (const Link& call : calls_) point_at(call.end, image.starts[call.target]);
    for (const size_t end : failed_launches_) point_at(end, exit_);
    for (const FailedCheck& check : checks_) emit_failure(check);
    image.code_bytes = getSize();
    append_constants();
    image.bytes.assign(getCode(), getCurr());
    return image;
  }

 private:
  struct Link {
    size_t end;
    uint32_t target;
  };
  struct FailedCheck {
    size_t end;
    const Inst* inst;
    const AllocatedInst* regs;
  };

  [[nodiscard]] Xbyak::Address in_header(size_t offset) const { return ptr[rbp + offset]; }

  // A short kernel feels each push. A fault leaves from any function, so the entry saves for all of them.
  void choose_saved_registers(std::span<const Allocation> allocations) {
    RegSet written = 0;
    for (const Allocation& allocation : allocations) {
      for (const AllocatedInst& step : allocation.code) {
        if (step.def < first_vector_reg) written |= RegSet{1} << step.def;
      }
    }
    saved_ = {rbp};
    for (const Xbyak::Reg64& reg : {rbx, r12, r13, r14, r15}) {
      if (((written >> reg.getIdx()) & 1U) != 0) saved_.push_back(reg);
    }
  }

  // These two give the bytes of stack that the function takes.
  size_t emit_entry(const MachineFunction& function, const Allocation& allocation) {
    entry_frame_bytes_ = aligned(allocation.frame_bytes, 64);
    for (const Xbyak::Reg64& reg : saved_) push(reg);
    mov(rbp, rdi);
    mov(in_header(offsetof(WorkspaceHeader, caller_stack)), rsp);
    lea(rsp, ptr[rbp - entry_frame_bytes_]);
    emit_body(function, allocation, [&] {
      xor_(eax, eax);
      exit_ = getSize();
      mov(rsp, in_header(offsetof(WorkspaceHeader, caller_stack)));
      for (size_t i = saved_.size(); i-- > 0;) pop(saved_[i]);
      vzeroupper();
      ret();
    });
    return entry_frame_bytes_;
  }

  size_t emit_callee(const MachineFunction& function, const Allocation& allocation) {
    // With the return address, this keeps the stack aligned for library calls.
    const auto frame = static_cast<uint32_t>(aligned(allocation.frame_bytes, 16) + 8);
    sub(rsp, frame);
    emit_body(function, allocation, [&] {
      add(rsp, frame);
      ret();
    });
    return frame + 8;
  }

  // On the caller's stack, whose bounds the pool relies on.
  void emit_launch(uint32_t loop) {
    mov(rdi, rbp);
    mov(esi, loop);
    mov(rsp, in_header(offsetof(WorkspaceHeader, caller_stack)));
    if (saved_.size() % 2 == 0) sub(rsp, 8);  // to align it
    vzeroupper();
    call(in_header(offsetof(WorkspaceHeader, launch)));
    lea(rsp, ptr[rbp - entry_frame_bytes_]);
    test(eax, eax);
    failed_launches_.push_back(far_transfer({0x0f, 0x80 | condition_code(Cond::Ne)}));
  }

  // The cold blocks come after the way out, so that the others fall through to one another.
  template <class Leave>
  void emit_body(const MachineFunction& function, const Allocation& allocation, const Leave& leave) {
    block_starts_.assign(function.blocks.size(), not_yet);
    jumps_.clear();
    emit_blocks(function, allocation.code, false);
    leave();
    if (std::ranges::any_of(function.blocks, &BasicBlock::cold)) emit_blocks(function, allocation.code, true);
    for (const Link& jump : jumps_) point_at(jump.end, block_starts_[jump.target]);
  }

  void emit_blocks(const MachineFunction& function, std::span<const AllocatedInst> steps, bool cold) {
    const auto first_from = [&](uint32_t block) {
      while (block < function.blocks.size() && function.blocks[block].cold != cold) ++block;
      return block;
    };
    auto step = steps.begin();
    for (uint32_t block = first_from(0), next = 0; block < function.blocks.size(); block = next) {
      next = first_from(block + 1);
      start_block(function, block);
      while (step != steps.end() && step->block < block) ++step;
      uint32_t successor = block + 1;
      for (; step != steps.end() && step->block == block; ++step)
        successor = emit_step(function, *step, next);
      if (successor != next) jumps_.push_back({far_transfer({0xe9}), successor});
    }
  }

  // `next` is the block whose bytes will follow this block's. Gives the block that is to run after the step,
  // if that is the last of its own and does not branch.
  uint32_t emit_step(const MachineFunction& function, const AllocatedInst& step, uint32_t next) {
    const auto bytes = static_cast<int>(file_.spill_bytes[static_cast<size_t>(step.type)]);
    if (step.action == Action::Spill) {
      store_to(step.type, ptr[rsp + step.frame_offset], step.uses[0], bytes);
    } else if (step.action == Action::Reload) {
      load_from(step.type, step.def, ptr[rsp + step.frame_offset], bytes);
    } else if (const Inst& inst = function.code[step.inst]; inst.kind == Kind::Jump) {
      return inst.target;
    } else if (inst.kind == Kind::Branch) {
      compare(inst, step);
      const bool inverts = inst.target == next;
      emit_branch(inverts ? opposite(inst.cond) : inst.cond, inverts ? step.block + 1 : inst.target);
      if (inverts) return next;
    } else if (inst.kind >= Kind::Check) {
      emit_control(inst, step);
    } else {
      emit(function, inst, step);
    }
    return step.block + 1;
  }

  void start_block(const MachineFunction& function, uint32_t number) {
    const BasicBlock& block = function.blocks[number];
    const MachineLoop& loop = function.loops[block.loop];
    if (block.loop != 0 && loop.header == number && loop.innermost &&
        block.frequency >= least_aligned_frequency) {
      nop(aligned(getSize(), loop_alignment) - getSize());
    }
    block_starts_[number] = getSize();
  }

  void emit_control(const Inst& inst, const AllocatedInst& regs) {
    if (inst.kind == Kind::Call) return calls_.push_back({far_transfer({0xe8}), inst.target});
    if (inst.kind == Kind::Launch) return emit_launch(inst.target);
    compare(inst, regs);
    checks_.push_back({far_transfer({0x0f, 0x80 | condition_code(inst.cond)}), &inst, &regs});
  }

  void emit_branch(Cond cond, uint32_t target) {
    const int code = condition_code(cond);
    if (block_starts_[target] != not_yet && getSize() + 2 - block_starts_[target] <= 128) {
      db(0x70 | code);
      db(static_cast<int>(block_starts_[target] - (getSize() + 1)));
    } else {
      jumps_.push_back({far_transfer({0x0f, 0x80 | code}), target});
    }
  }

  // A jump or call whose distance is filled in later. Xbyak's labels would cost a hash map entry each.
  size_t far_transfer(std::initializer_list<int> opcode) {
    for (const int part : opcode) db(part);
    dd(0);
    return getSize();
  }

  // A check of lanes has their bits as its first operand, and their values as its third and fourth.
  void emit_failure(const FailedCheck& check) {
    const auto& [end, inst, regs] = check;
    point_here(end);
    const size_t values = offsetof(WorkspaceHeader, details.checked_values);
    const bool on_lanes = inst->uses[2] != no_reg;
    mov(in_header(on_lanes ? offsetof(WorkspaceHeader, details.failed_lanes) : values),
        general(regs->uses[0], 8));
    for (size_t part = 0; part < 2; ++part) {
      if (inst->uses[2 + part] == no_reg) continue;
      store_to(RegType::Vector, in_header(values + part * vector_bytes()), regs->uses[2 + part],
               vector_bytes());
    }
    mov(eax, inst->target + 1);
    point_at(far_transfer({0xe9}), exit_);
  }

  const RegisterFile& file_;
  std::vector<Xbyak::Reg64> saved_;  // by every entry point
  size_t entry_frame_bytes_ = 0;     // of the current one
  size_t exit_ = 0;                  // of any entry point, as they all leave alike
  std::vector<size_t> block_starts_;
  std::vector<Link> jumps_;
  std::vector<Link> calls_;
  std::vector<size_t> failed_launches_;
  std::vector<FailedCheck> checks_;
};

}  // namespace

Image encode(std::span<const MachineFunction> functions, std::span<const Allocation> allocations, Isa isa) {
  size_t bytes = 0;
  for (size_t i = 0; i < functions.size(); ++i) {
    bytes += bytes_per_function + functions[i].loops.size() * loop_alignment +
             allocations[i].code.size() * bytes_per_step;
  }
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): most of it is never touched, so it must not be cleared
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(bytes);
  return Encoder({buffer.get(), bytes}, isa).run(functions, allocations);
}

}  // namespace nestsmith::native
