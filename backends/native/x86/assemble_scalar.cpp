// Encoding of constants, plain moves, and instructions on general registers.

#include <nestsmith/backends/native/x86/assembler.h>

#include <bit>

namespace nestsmith::native {

void Assembler::emit(const MachineFunction& function, const Inst& inst, const AllocatedInst& regs) {
  inst_ = &inst;
  regs_ = &regs;
  const auto opcode = static_cast<Opcode>(inst.opcode);
  if (inst.kind == Kind::Copy) return copy(inst.type, regs.def, regs.uses[0]);
  if (inst.kind == Kind::Constant) return emit_constant(function, opcode);
  if (opcode <= Opcode::ShiftRightUnsigned && inst.uses[1] == no_reg) return emit_integer_immediate(opcode);
  if (opcode <= Opcode::MoveIf) return emit_integer(opcode);
  if (opcode <= Opcode::LoadUnsigned) return emit_access(opcode);
  if (opcode == Opcode::Lend) return;
  if (opcode <= Opcode::BoolToMask) return emit_transfer(opcode);
  if (inst.kind == Kind::Load) return emit_lanes(opcode, memory());
  emit_lanes(opcode, source(inst.uses[1] != no_reg ? 1 : 0));
}

void Assembler::compare(const Inst& inst, const AllocatedInst& regs) {
  const Xbyak::Reg32e a = general(regs.uses[0], inst.bytes);
  if (inst.uses[1] != no_reg) return cmp(a, general(regs.uses[1], inst.bytes));
  inst.imm == 0 ? test(a, a) : cmp(a, static_cast<uint32_t>(inst.imm));
}

void Assembler::load_from(RegType type, unsigned reg, const Xbyak::Address& address, int bytes) {
  if (type == RegType::Integer) return mov(general(reg, bytes), address);
  if (type == RegType::Mask) return kmovw(mask(reg), address);
  if (bytes == 4) return vmovss(xmm_of(reg), address);
  if (bytes == 8) return vmovsd(xmm_of(reg), address);
  vmovups(xmm_of(reg, bytes), address);
}

void Assembler::store_to(RegType type, const Xbyak::Address& address, unsigned reg, int bytes) {
  if (type == RegType::Integer) return mov(address, general(reg, 8).changeBit(8 * bytes));
  if (type == RegType::Mask) return kmovw(address, mask(reg));
  if (bytes == 4) return vmovss(address, xmm_of(reg));
  if (bytes == 8) return vmovsd(address, xmm_of(reg));
  vmovups(address, xmm_of(reg, bytes));
}

void Assembler::copy(RegType type, unsigned to, unsigned from) {
  if (to == from) return;
  if (type == RegType::Integer) return mov(general(to, 8), general(from, 8));
  if (type == RegType::Mask) return kmovw(mask(to), mask(from));
  const int bytes = type == RegType::Vector ? vector_bytes_ : 16;
  vmovaps(xmm_of(to, bytes), xmm_of(from, bytes));
}

Xbyak::RegExp Assembler::location(const Xbyak::Reg& index) const {
  const Xbyak::Reg32e base =
      general(inst_->uses[base_operand] != no_reg ? regs_->uses[base_operand] : rbp.getIdx(), 8);
  const Xbyak::RegExp fixed = base + static_cast<size_t>(int64_t{inst_->disp});
  return inst_->uses[index_operand] != no_reg ? fixed + index * inst_->scale : fixed;
}

Xbyak::Address Assembler::memory() const {
  return (inst_->traits.splats && inst_->traits.reads_splat ? ptr_b : ptr)[location()];
}

void Assembler::emit_constant(const MachineFunction& function, Opcode opcode) {
  const Inst& inst = *inst_;
  const unsigned def = regs_->def;
  const auto bits = static_cast<uint64_t>(inst.imm);
  if (opcode == Opcode::ArgumentPointer) return mov(general(def, 8), memory());
  if (inst.type == RegType::Integer)
    return mov(general(def, inst.bytes), inst.bytes == 8 ? bits : bits & ~0U);
  const bool is_table = opcode == Opcode::Table;
  if (!is_table && bits == 0 && inst.type != RegType::Mask)
    return vxorps(xmm_of(def), xmm_of(def), xmm_of(def));
  if (inst.type == RegType::Mask && bits == 0xffff) return kxnorw(mask(def), k0, k0);
  if (is_table || inst.type != RegType::Vector) {
    load_from(inst.type, def, ptr[rip], inst.bytes);
  } else {
    broadcast(ptr[rip]);
  }
  constant_uses_.push_back({getSize(), bits, is_table ? &function.tables[bits] : nullptr});
}

// Tables go first, so that they stay aligned.
void Assembler::append_constants() {
  while (getSize() % vector_bytes_ != 0) db(0);
  for (const ConstantUse& use : constant_uses_) {
    if (use.table == nullptr) continue;
    point_here(use.end);
    db(reinterpret_cast<const uint8_t*>(use.table->data()), vector_bytes_);
  }
  for (const ConstantUse& use : constant_uses_) {
    if (use.table != nullptr) continue;
    point_here(use.end);
    dq(use.bits);
  }
}

void Assembler::emit_integer_immediate(Opcode opcode) {
  const Xbyak::Reg32e def = general(regs_->def, inst_->bytes);
  const Xbyak::Reg32e a = general(regs_->uses[0], inst_->bytes);
  const int64_t value = inst_->imm;
  const auto imm = static_cast<uint32_t>(value);
  if (opcode == Opcode::Add && def != a) return lea(def, ptr[a.cvt64() + static_cast<size_t>(value)]);
  if (opcode == Opcode::Mul && (value < 0 || !std::has_single_bit(imm)))
    return imul(def, a, static_cast<int>(value));
  if (def != a) mov(def, a);
  const auto count = static_cast<int>(imm & (8U * inst_->bytes - 1));
  switch (opcode) {
    case Opcode::Add: return add(def, imm);
    case Opcode::Sub: return sub(def, imm);
    case Opcode::Mul: return shl(def, std::countr_zero(imm));
    case Opcode::And: return and_(def, imm);
    case Opcode::Or: return or_(def, imm);
    case Opcode::Xor: return xor_(def, imm);
    case Opcode::ShiftLeft: return shl(def, count);
    case Opcode::ShiftRight: return sar(def, count);
    default: return shr(def, count);
  }
}

void Assembler::emit_integer(Opcode opcode) {
  const auto reg = [&](unsigned physical) { return general(physical, inst_->bytes); };
  const Xbyak::Reg32e def = reg(regs_->def);
  Xbyak::Reg32e a = reg(regs_->uses[0]);
  Xbyak::Reg32e b = reg(regs_->uses[1]);
  if (inst_->traits.commutes && def == b) std::swap(a, b);
  // For instructions that overwrite their first operand.
  const auto in_place = [&] {
    if (def != a) mov(def, a);
    return def;
  };
  switch (opcode) {
    case Opcode::Add: return def == a ? add(def, b) : lea(def, ptr[a.cvt64() + b.cvt64()]);
    case Opcode::Sub:
      if (def != b || a == b) return sub(in_place(), b);
      neg(def);
      return add(def, a);
    case Opcode::Mul: return imul(in_place(), b);
    case Opcode::And: return and_(in_place(), b);
    case Opcode::Or: return or_(in_place(), b);
    case Opcode::Xor: return xor_(in_place(), b);
    case Opcode::ShiftLeft: return shlx(def, a, b);
    case Opcode::ShiftRight: return sarx(def, a, b);
    case Opcode::ShiftRightUnsigned: return shrx(def, a, b);
    case Opcode::Negate: return neg(in_place());
    case Opcode::SignExtend: return movsxd(def.cvt64(), a);
    case Opcode::LowestBit: return tzcnt(def, a);
    case Opcode::ClearLowestBit: return blsr(def, a);
    case Opcode::AddScaled: return lea(def, memory());
    case Opcode::MultiplyHigh: mov(reg(Xbyak::Operand::RDX), a); return mulx(def, def, b);
    case Opcode::DivideTruncating:
    case Opcode::Remainder:
      mov(reg(Xbyak::Operand::RAX), a);
      inst_->bytes == 8 ? cqo() : cdq();
      idiv(b);
      return copy(RegType::Integer, regs_->def,
                  opcode == Opcode::Remainder ? Xbyak::Operand::RDX : Xbyak::Operand::RAX);
    default: return emit_conditional(opcode);
  }
}

void Assembler::emit_conditional(Opcode opcode) {
  // In the order of Cond.
  static constexpr std::array sets = {&Assembler::sete,  &Assembler::setne, &Assembler::setl,
                                      &Assembler::setge, &Assembler::setg,  &Assembler::setle,
                                      &Assembler::setb,  &Assembler::setae};
  static constexpr std::array moves = {&Assembler::cmove,  &Assembler::cmovne, &Assembler::cmovl,
                                       &Assembler::cmovge, &Assembler::cmovg,  &Assembler::cmovle,
                                       &Assembler::cmovb,  &Assembler::cmovae};
  const Xbyak::Reg32e def = general(regs_->def, 8);
  compare(*inst_, *regs_);
  if (opcode == Opcode::SetIf) {
    (this->*sets[static_cast<size_t>(inst_->cond)])(def.cvt8());
    movzx(def.cvt32(), def.cvt8());
  } else if (regs_->def == regs_->uses[3]) {
    (this->*moves[static_cast<size_t>(inst_->cond)])(def, general(regs_->uses[2], 8));
  } else {
    copy(RegType::Integer, regs_->def, regs_->uses[2]);
    (this->*moves[static_cast<size_t>(opposite(inst_->cond))])(def, general(regs_->uses[3], 8));
  }
}

void Assembler::emit_access(Opcode opcode) {
  const Inst& inst = *inst_;
  if (opcode == Opcode::Gather) return emit_gather();
  if (opcode == Opcode::MaskedMove) return emit_masked_move();
  if (opcode == Opcode::AddToCell && inst.uses[0] == no_reg)
    return inc((inst.bytes == 4 ? dword : qword)[location()]);
  if (opcode == Opcode::AddToCell) return add(memory(), general(regs_->uses[0], inst.bytes));
  if (inst.kind == Kind::Store) return store_to(inst.type, memory(), regs_->uses[0], inst.bytes);
  if (opcode == Opcode::Move) return load_from(inst.type, regs_->def, memory(), inst.bytes);
  if (inst.bytes == 4) return movsxd(general(regs_->def, 8).cvt64(), dword[location()]);
  const Xbyak::Address cell = (inst.bytes == 1 ? byte : word)[location()];
  opcode == Opcode::LoadSigned ? movsx(general(regs_->def, 4), cell) : movzx(general(regs_->def, 4), cell);
}

}  // namespace nestsmith::native
