#pragma once
// Encodes one allocated instruction at a time. Xbyak is slow to compile, so only the encoder includes this.

#define XBYAK64  // whatever the host is
#include <nestsmith/backends/native/regalloc/allocation.h>
#include <nestsmith/backends/native/x86/opcodes.h>
#include <nestsmith/backends/native/x86/target.h>
#include <xbyak/xbyak.h>

namespace nestsmith::native {

class Assembler : public Xbyak::CodeGenerator {
 protected:
  Assembler(std::span<uint8_t> buffer, Isa isa)
      : CodeGenerator(buffer.size(), buffer.data()), isa_(isa), vector_bytes_(vector_bytes_of(isa)) {}

  // Anything but control flow.
  void emit(const MachineFunction& function, const Inst& inst, const AllocatedInst& regs);
  // Sets the flags for the instruction's condition.
  void compare(const Inst& inst, const AllocatedInst& regs);
  void load_from(RegType type, unsigned reg, const Xbyak::Address& address, int bytes);
  void store_to(RegType type, const Xbyak::Address& address, unsigned reg, int bytes);
  void append_constants();

  // Completes the instruction that ends at `end` with a 32-bit distance.
  void point_at(size_t end, size_t target) { rewrite(end - 4, static_cast<uint32_t>(target - end), 4); }
  void point_here(size_t end) { point_at(end, getSize()); }

  static Xbyak::Reg32e general(unsigned reg, int bytes) {
    return Xbyak::Reg32e(static_cast<int>(reg & 15U), bytes == 8 ? 64 : 32);
  }
  [[nodiscard]] int vector_bytes() const { return vector_bytes_; }

 private:
  struct ConstantUse {
    size_t end;
    uint64_t bits;
    const LaneTable* table;
  };

  static int vector_index(unsigned reg) { return static_cast<int>((reg - first_vector_reg) & 31U); }
  static Xbyak::Zmm zmm_of(unsigned reg) { return Xbyak::Zmm(vector_index(reg)); }
  // The smallest register of that number that holds `bytes` bytes.
  static Xbyak::Ymm xmm_of(unsigned reg, int bytes = 16) {
    if (bytes > 32) return Xbyak::Ymm(vector_index(reg), Xbyak::Operand::ZMM, 512);
    return bytes > 16 ? Xbyak::Ymm(vector_index(reg))
                      : Xbyak::Ymm(vector_index(reg), Xbyak::Operand::XMM, 128);
  }
  static Xbyak::Opmask mask(unsigned reg) { return Xbyak::Opmask(static_cast<int>(reg - first_mask_reg)); }
  [[nodiscard]] Xbyak::Ymm whole(unsigned reg) const { return xmm_of(reg, vector_bytes_); }
  [[nodiscard]] Xbyak::Ymm half(unsigned reg) const { return xmm_of(reg, vector_bytes_ / 2); }
  [[nodiscard]] bool wide() const { return isa_ == Isa::Avx512; }

  // Of the current instruction.
  [[nodiscard]] bool on_words() const { return inst_->lane_bytes == 4; }
  [[nodiscard]] Xbyak::Ymm result() const { return xmm_of(regs_->def, inst_->bytes); }
  [[nodiscard]] Xbyak::Ymm source(size_t operand) const { return xmm_of(regs_->uses[operand], inst_->bytes); }
  [[nodiscard]] Xbyak::RegExp location(const Xbyak::Reg& index) const;
  [[nodiscard]] Xbyak::RegExp location() const { return location(general(regs_->uses[index_operand], 8)); }
  [[nodiscard]] Xbyak::Address memory() const;

  void copy(RegType type, unsigned to, unsigned from);
  void emit_constant(const MachineFunction& function, Opcode opcode);
  void emit_integer(Opcode opcode);
  void emit_integer_immediate(Opcode opcode);
  void emit_conditional(Opcode opcode);
  void emit_access(Opcode opcode);

  void broadcast(const Xbyak::Operand& cell);
  void emit_masked_move();
  void emit_gather();
  void emit_transfer(Opcode opcode);
  void emit_splat();
  // `last` is the last source, in a register or in memory.
  void emit_lanes(Opcode opcode, const Xbyak::Operand& last);
  void emit_listed(Opcode opcode, const Xbyak::Operand& last);
  template <class Result>
  void compare_floats(const Result& into, const Xbyak::Operand& last);
  void emit_fma(const Xbyak::Operand& last);
  void emit_floor();
  void emit_blend();
  void emit_truncation();
  void emit_library_call();

  Isa isa_;
  int vector_bytes_;
  const Inst* inst_ = nullptr;
  const AllocatedInst* regs_ = nullptr;
  std::vector<ConstantUse> constant_uses_;
};

}  // namespace nestsmith::native
