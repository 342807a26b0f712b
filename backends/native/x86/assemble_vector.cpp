// Encoding of instructions on vector and mask registers.

#include <nestsmith/backends/native/x86/assembler.h>

#include <stdexcept>

namespace nestsmith::native {

void Assembler::broadcast(const Xbyak::Operand& cell) {
  on_words() ? vbroadcastss(whole(regs_->def), cell) : vbroadcastsd(whole(regs_->def), cell);
}

void Assembler::emit_masked_move() {
  const bool loads = inst_->kind == Kind::Load;
  const Xbyak::Ymm value = loads ? result() : source(0);
  if (!wide()) {
    const Xbyak::Ymm lanes = source(mask_operand);
    return loads ? vmaskmovps(value, lanes, memory()) : vmaskmovps(memory(), lanes, value);
  }
  const auto move = [&](const auto& to, const auto& from) {
    switch (inst_->lane_bytes) {
      case 1: return vmovdqu8(to, from);
      case 2: return vmovdqu16(to, from);
      case 4: return vmovdqu32(to, from);
      default: return vmovdqu64(to, from);
    }
  };
  const Xbyak::Opmask lanes = mask(regs_->uses[mask_operand]);
  loads ? move(value | lanes | T_z, memory()) : move(memory() | lanes, value);
}

void Assembler::emit_gather() {
  const unsigned index = regs_->uses[index_operand];
  const Xbyak::Address cells = ptr[location(on_words() ? whole(index) : half(index))];
  const unsigned lanes = gather_mask_reg(isa_);
  copy(wide() ? RegType::Mask : RegType::Vector, lanes, regs_->uses[mask_operand]);
  if (inst_->kind == Kind::Store) {
    return on_words() ? vscatterdps(cells | mask(lanes), source(0))
                      : vscatterdpd(cells | mask(lanes), source(0));
  }
  // The processor faults if the result shares a register with the index or the mask.
  const unsigned into = regs_->def != index && regs_->def != lanes ? regs_->def : gather_result_reg(isa_);
  vxorps(xmm_of(into), xmm_of(into), xmm_of(into));
  if (wide()) {
    on_words() ? vgatherdps(whole(into) | mask(lanes), cells) : vgatherdpd(whole(into) | mask(lanes), cells);
  } else {
    on_words() ? vgatherdps(whole(into), cells, whole(lanes)) : vgatherdpd(whole(into), cells, whole(lanes));
  }
  copy(RegType::Vector, regs_->def, into);
}

void Assembler::emit_transfer(Opcode opcode) {
  const unsigned def = regs_->def;
  const unsigned a = regs_->uses[0];
  const Xbyak::Ymm scalar = xmm_of(def);
  const Xbyak::Reg32 word_result = general(def, 4).cvt32();
  switch (opcode) {
    case Opcode::IntegerToFloat:
      vxorps(scalar, scalar, scalar);  // or it would wait for the old value
      return on_words() ? vcvtsi2ss(scalar, scalar, general(a, inst_->bytes))
                        : vcvtsi2sd(scalar, scalar, general(a, inst_->bytes));
    case Opcode::FloatToInteger:
      if (!on_words()) return vcvttsd2si(word_result.cvt64(), xmm_of(a));
      return inst_->bytes == 4 ? vcvttss2si(word_result, xmm_of(a)) : vcvttsd2si(word_result, xmm_of(a));
    case Opcode::FirstLane: return vmovq(word_result.cvt64(), xmm_of(a));
    case Opcode::Splat: return emit_splat();
    case Opcode::BoolToMask:
      if (wide()) return kmovw(mask(def), general(a, 4).cvt32());
      vmovd(scalar, general(a, 4));
      vpbroadcastd(scalar, scalar);
      return vpslld(scalar, scalar, 31);
    default:
      // A scalar comparison clears the other bits of a mask register, but keeps the other lanes of a vector.
      if (wide()) return kmovw(word_result, mask(a));
      vmovmskps(word_result, whole(a));
      if (opcode == Opcode::MaskToBool) and_(word_result, 1);
  }
}

void Assembler::emit_splat() {
  const unsigned def = regs_->def;
  const unsigned a = regs_->uses[0];
  if (inst_->kind == Kind::Load) return broadcast(memory());
  if (a >= first_vector_reg) return broadcast(xmm_of(a));
  const Xbyak::Reg64 scalar = general(a, 8).cvt64();
  if (wide()) return on_words() ? vpbroadcastd(whole(def), scalar.cvt32()) : vpbroadcastq(whole(def), scalar);
  vmovq(xmm_of(def), scalar);
  broadcast(xmm_of(def));
}

template <class Result>
void Assembler::compare_floats(const Result& into, const Xbyak::Operand& last) {
  const auto predicate = static_cast<uint8_t>(inst_->imm);
  if (inst_->bytes > 8) {
    on_words() ? vcmpps(into, source(0), last, predicate) : vcmppd(into, source(0), last, predicate);
  } else {
    on_words() ? vcmpss(into, source(0), last, predicate) : vcmpsd(into, source(0), last, predicate);
  }
}

void Assembler::emit_lanes(Opcode opcode, const Xbyak::Operand& last) {
  const unsigned def = regs_->def;
  const unsigned a = regs_->uses[0];
  const auto imm = static_cast<uint8_t>(inst_->imm);
  switch (opcode) {
    case Opcode::CompareFloats:
      return wide() ? compare_floats(mask(def), last) : compare_floats(result(), last);
    case Opcode::CompareIntegers:
      return on_words() ? vpcmpd(mask(def), source(0), last, imm) : vpcmpq(mask(def), source(0), last, imm);
    case Opcode::FusedMultiplyAdd: return emit_fma(last);
    case Opcode::FloorScalar: return emit_floor();
    case Opcode::Blend: return emit_blend();
    case Opcode::UpperHalf:
      return wide() ? vextractf64x4(half(def), zmm_of(a), 1) : vextractf128(half(def), whole(a), 1);
    case Opcode::JoinHalves:
      return wide() ? vinsertf64x4(zmm_of(def), zmm_of(a), last, 1)
                    : vinsertf128(whole(def), whole(a), last, 1);
    case Opcode::ShuffleWords: return vshufps(result(), source(0), last, imm);
    case Opcode::UpperMask: return kshiftrw(mask(def), mask(a), 8);
    case Opcode::Truncate: return emit_truncation();
    case Opcode::CallLibrary: return emit_library_call();
    default: return emit_listed(opcode, last);
  }
}

// The instruction overwrites one of its sources, so its form depends on which one shares the result's
// register.
void Assembler::emit_fma(const Xbyak::Operand& last) {
  static constexpr std::array over_addend = {&Assembler::vfmadd231ss, &Assembler::vfmadd231sd,
                                             &Assembler::vfmadd231ps, &Assembler::vfmadd231pd};
  static constexpr std::array over_factor = {&Assembler::vfmadd132ss, &Assembler::vfmadd132sd,
                                             &Assembler::vfmadd132ps, &Assembler::vfmadd132pd};
  const size_t form = (inst_->bytes > 8 ? 2 : 0) + (on_words() ? 0 : 1);
  const unsigned def = regs_->def;
  if (def != regs_->uses[2]) {
    if (def == regs_->uses[0]) return (this->*over_factor[form])(result(), source(2), last);
    if (inst_->uses[1] != no_reg && def == regs_->uses[1])
      return (this->*over_factor[form])(result(), source(2), source(0));
    copy(inst_->type, def, regs_->uses[2]);
  }
  (this->*over_addend[form])(result(), source(0), last);
}

void Assembler::emit_floor() {
  const auto mode = static_cast<uint8_t>(inst_->imm);
  const Xbyak::Ymm a = source(0);
  if (wide()) return on_words() ? vrndscaless(result(), a, a, mode) : vrndscalesd(result(), a, a, mode);
  on_words() ? vroundss(result(), a, a, mode) : vroundsd(result(), a, a, mode);
}

void Assembler::emit_blend() {
  const Xbyak::Ymm no = source(0);
  const Xbyak::Ymm yes = source(1);
  if (!wide())
    return on_words() ? vblendvps(result(), no, yes, source(2)) : vblendvpd(result(), no, yes, source(2));
  const Xbyak::Ymm chosen = result() | mask(regs_->uses[2]);
  on_words() ? vblendmps(chosen, no, yes) : vblendmpd(chosen, no, yes);
}

void Assembler::emit_truncation() {
  const unsigned def = regs_->def;
  const Xbyak::Ymm lanes = whole(regs_->uses[0]);
  if (!wide()) {
    constexpr uint8_t even_ones_first = 0b1000;
    vpshufd(whole(def), lanes, even_ones_first);
    return vpermq(whole(def), whole(def), even_ones_first);
  }
  if (inst_->lane_bytes == 1) return vpmovdb(xmm_of(def), lanes);
  on_words() ? vpmovqd(half(def), lanes) : vpmovdw(half(def), lanes);
}

// Arguments go in the first two vector registers, and the result comes in the first.
void Assembler::emit_library_call() {
  const RegType type = inst_->type;
  unsigned second = regs_->uses[1];
  const bool binary = inst_->uses[1] != no_reg;
  if (binary && second == first_vector_reg) {
    second = first_vector_reg + (regs_->uses[0] == first_vector_reg + 2 ? 3 : 2);
    copy(type, second, first_vector_reg);
  }
  copy(type, first_vector_reg, regs_->uses[0]);
  if (binary) copy(type, first_vector_reg + 1, second);
  mov(rax, static_cast<uint64_t>(inst_->imm));
  call(rax);
  copy(type, regs_->def, first_vector_reg);
}

#define NESTSMITH_CASE(name, ...) \
  case Opcode::name: return name(__VA_ARGS__);
#define NESTSMITH_BINARY(name) NESTSMITH_CASE(name, into, first, last)
#define NESTSMITH_UNARY(name) NESTSMITH_CASE(name, whole(def), last)
#define NESTSMITH_NARROWING(name) NESTSMITH_CASE(name, half(def), last)
#define NESTSMITH_IMMEDIATE(name) NESTSMITH_CASE(name, into, last, static_cast<uint8_t>(inst_->imm))
#define NESTSMITH_MASK(name) NESTSMITH_CASE(name, mask(def), mask(regs_->uses[0]), mask(regs_->uses[1]))

void Assembler::emit_listed(Opcode opcode, const Xbyak::Operand& last) {
  const unsigned def = regs_->def;
  const Xbyak::Ymm into = result();
  const Xbyak::Ymm first = source(0);
  switch (opcode) {
    NESTSMITH_BINARY_OPCODES(NESTSMITH_BINARY)
    NESTSMITH_UNARY_OPCODES(NESTSMITH_UNARY)
    NESTSMITH_NARROWING_OPCODES(NESTSMITH_NARROWING)
    NESTSMITH_SCALAR_OPCODES(NESTSMITH_BINARY)
    NESTSMITH_IMMEDIATE_OPCODES(NESTSMITH_IMMEDIATE)
    NESTSMITH_MASK_OPCODES(NESTSMITH_MASK)
    default: throw std::logic_error("an opcode has no encoding");
  }
}

}  // namespace nestsmith::native
