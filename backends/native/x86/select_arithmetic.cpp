// Selection of constants, operators, comparisons and choices.

#include <nestsmith/backends/native/x86/selector.h>

#include <cstring>
#include <stdexcept>

namespace nestsmith::native {
namespace {

constexpr Traits memory_source{.reads_memory = true};
constexpr Traits commutative{.reads_memory = true, .commutes = true};
constexpr int64_t round_down_quietly = 9;

[[noreturn]] void no_instruction() { throw std::logic_error("no instruction was selected for an operator"); }

Opcode by_size(Shape shape, Opcode four, Opcode eight) { return shape.lane_bytes() == 4 ? four : eight; }

// The four forms of a float operation are declared together: ss, sd, ps, pd.
Opcode float_form(Opcode scalar_single, Shape shape) {
  return static_cast<Opcode>(code_of(scalar_single) + (shape.vector ? 2 : 0) +
                             (shape.type == Type::F64 ? 1 : 0));
}

size_t comparison_index(Op op) { return static_cast<size_t>(op) - static_cast<size_t>(Op::Eq); }

Cond mirrored(Cond cond) {
  switch (cond) {
    case Cond::Lt: return Cond::Gt;
    case Cond::Gt: return Cond::Lt;
    case Cond::Le: return Cond::Ge;
    case Cond::Ge: return Cond::Le;
    default: return cond;
  }
}

}  // namespace

RegType Selector::reg_type(Shape shape) const {
  if (!shape.vector) return is_float(shape.type) ? RegType::Float : RegType::Integer;
  return shape.type == Type::Bool && wide_ ? RegType::Mask : RegType::Vector;
}

Inst Selector::make(Opcode opcode, Shape shape, Reg a, Reg b, Reg c) const {
  return {.opcode = code_of(opcode),
          .type = reg_type(shape),
          .bytes = static_cast<uint8_t>(shape.vector ? vector_bytes() : shape.lane_bytes()),
          .lane_bytes = static_cast<uint8_t>(shape.lane_bytes()),
          .uses = {a, b, c}};
}

const Inst* Selector::defined_by(Reg reg, Opcode opcode) const {
  const Inst& inst = builder_.definition(reg);
  const bool computed = inst.kind == Kind::Pure || inst.kind == Kind::Constant;
  return computed && inst.opcode == code_of(opcode) ? &inst : nullptr;
}

Reg Selector::emit(Opcode opcode, Shape shape, Reg a, Reg b, Traits traits) {
  Inst inst = make(opcode, shape, a, b);
  inst.traits = traits;
  return builder_.value(inst);
}

Reg Selector::emit_immediate(Opcode opcode, Shape shape, Reg a, int64_t imm) {
  Inst inst = make(opcode, shape, a);
  inst.imm = imm;
  return builder_.value(inst);
}

Reg Selector::emit_constant(Opcode opcode, Shape shape, int64_t imm) {
  Inst inst = make(opcode, shape);
  inst.kind = Kind::Constant;
  inst.imm = imm;
  return builder_.value(inst);
}

Reg Selector::constant(Shape shape, Scalar value) {
  if (shape.vector && shape.type == Type::Bool) return mask_constant(Type::I32, value.bits != 0 ? ~0U : 0);
  return emit_constant(Opcode::Literal, shape,
                       shape.lane_bytes() == 4 ? value.as<int32_t>() : value.as<int64_t>());
}

Reg Selector::table(const LaneTable& lanes) {
  return emit_constant(Opcode::Table, {Type::I32, true}, builder_.table(lanes));
}

Reg Selector::ramp(Type type, int64_t first, int64_t step) {
  LaneTable lanes{};
  const int words = bytes_of(type) / 4;
  for (int lane = 0; lane < lanes_of(type); ++lane) {
    const uint64_t value = static_cast<uint64_t>(first) + static_cast<uint64_t>(step) * lane;
    std::memcpy(&lanes[lane * words], &value, bytes_of(type));
  }
  return table(lanes);
}

Reg Selector::mask_constant(Type lanes, uint32_t bits) {
  if (wide_) return emit_constant(Opcode::Literal, {Type::Bool, true}, bits & 0xffffU);
  LaneTable words{};
  const int words_per_lane = lanes_of(Type::I32) / lanes_of(lanes);
  for (int word = 0; word < lanes_of(Type::I32); ++word)
    words[word] = (bits >> word / words_per_lane & 1U) != 0 ? -1 : 0;
  return table(words);
}

Reg Selector::argument_pointer(int32_t workspace_offset) {
  return builder_.value(
      {.kind = Kind::Constant, .opcode = code_of(Opcode::ArgumentPointer), .disp = workspace_offset});
}

std::optional<int64_t> Selector::constant_in(Reg reg) const {
  const Inst* literal = defined_by(reg, Opcode::Literal);
  return literal != nullptr ? std::optional(literal->imm) : std::nullopt;
}

void Selector::use_immediate(Inst& inst) const {
  if (const std::optional<int64_t> value = constant_in(inst.uses[1]);
      value && std::in_range<int32_t>(*value)) {
    inst.uses[1] = no_reg;
    inst.imm = *value;
  }
}

Reg Selector::apply(Op op, Shape shape, Reg a, Reg b, Reg c) {
  if (is_float(shape.type)) return on_floats(op, shape, a, b, c);
  if (shape.vector && shape.type == Type::Bool) return on_masks(op, a, b);
  switch (op) {
    case Op::Div:
    case Op::Mod: return divide(op, shape, a, b, false);
    case Op::Not: return by_constant(Op::BitXor, shape, a, 1);
    case Op::BitNot: return by_constant(Op::BitXor, shape, a, -1);
    default: return shape.vector ? on_integer_lanes(op, shape, a, b) : on_general_registers(op, shape, a, b);
  }
}

Reg Selector::on_general_registers(Op op, Shape shape, Reg a, Reg b) {
  const auto binary = [&](Opcode opcode, bool commutes) {
    if (commutes && constant_in(a)) std::swap(a, b);
    Inst inst = make(opcode, shape, a, b);
    inst.traits.commutes = commutes;
    use_immediate(inst);
    return builder_.value(inst);
  };
  switch (op) {
    case Op::Add: return binary(Opcode::Add, true);
    case Op::Sub: return binary(Opcode::Sub, false);
    case Op::Mul: return binary(Opcode::Mul, true);
    case Op::BitAnd: return binary(Opcode::And, true);
    case Op::BitOr: return binary(Opcode::Or, true);
    case Op::BitXor: return binary(Opcode::Xor, true);
    case Op::Shl: return binary(Opcode::ShiftLeft, false);
    case Op::Shr: return binary(Opcode::ShiftRight, false);
    case Op::UShr: return binary(Opcode::ShiftRightUnsigned, false);
    case Op::Neg: return emit(Opcode::Negate, shape, a);
    case Op::Abs: return apply(Op::Max, shape, a, apply(Op::Neg, shape, a));
    case Op::Min: return select(shape, compare(Op::Lt, shape, a, b), a, b);
    case Op::Max: return select(shape, compare(Op::Gt, shape, a, b), a, b);
    default: no_instruction();
  }
}

Reg Selector::on_floats(Op op, Shape shape, Reg a, Reg b, Reg c) {
  const auto arithmetic = [&](Opcode scalar_single, bool commutes) {
    return emit(float_form(scalar_single, shape), shape, a, b,
                {.reads_memory = true, .commutes = commutes, .reads_splat = wide_ && shape.vector});
  };
  const uint64_t sign = uint64_t{1} << (shape.bits() - 1);
  switch (op) {
    case Op::Add: return arithmetic(Opcode::vaddss, true);
    case Op::Sub: return arithmetic(Opcode::vsubss, false);
    case Op::Mul: return arithmetic(Opcode::vmulss, true);
    case Op::Div: return arithmetic(Opcode::vdivss, false);
    // Both give their second operand unless the comparison holds, as the language asks.
    case Op::Min: return arithmetic(Opcode::vminss, false);
    case Op::Max: return arithmetic(Opcode::vmaxss, false);
    case Op::Neg: return emit(Opcode::vxorps, shape, a, constant(shape, {sign}));
    case Op::Abs: return emit(Opcode::vandps, shape, a, constant(shape, {sign - 1}));
    case Op::Sqrt:
      if (!shape.vector) return emit(by_size(shape, Opcode::vsqrtss, Opcode::vsqrtsd), shape, a);
      return emit(by_size(shape, Opcode::vsqrtps, Opcode::vsqrtpd), shape, a, no_reg, memory_source);
    case Op::Floor: {
      const Opcode lanes = wide_ ? by_size(shape, Opcode::vrndscaleps, Opcode::vrndscalepd)
                                 : by_size(shape, Opcode::vroundps, Opcode::vroundpd);
      return emit_immediate(shape.vector ? lanes : Opcode::FloorScalar, shape, a, round_down_quietly);
    }
    case Op::Fma: {
      Inst inst = make(Opcode::FusedMultiplyAdd, shape, a, b, c);
      inst.traits = {
          .reads_memory = true, .commutes = true, .reads_splat = wide_ && shape.vector, .accumulates = true};
      return builder_.value(inst);
    }
    default: {
      Inst inst = make(Opcode::CallLibrary, shape, a, b);
      inst.imm = static_cast<int64_t>(
          library_function(op, shape.type, shape.vector ? std::optional(isa_) : std::nullopt));
      inst.target = static_cast<uint32_t>(op) - static_cast<uint32_t>(Op::Exp);
      inst.clobbers = ClobbersCallerSaved;
      return builder_.value(inst);
    }
  }
}

Reg Selector::on_integer_lanes(Op op, Shape shape, Reg a, Reg b) {
  const auto binary = [&](Opcode four, Opcode eight, Traits traits) {
    return emit(by_size(shape, four, eight), shape, a, b, traits);
  };
  const bool emulated = shape.type == Type::I64 && !wide_;
  switch (op) {
    case Op::Add: return binary(Opcode::vpaddd, Opcode::vpaddq, commutative);
    case Op::Sub: return binary(Opcode::vpsubd, Opcode::vpsubq, memory_source);
    case Op::Mul:
      if (constant_in(a)) std::swap(a, b);
      if (const auto factor = static_cast<uint64_t>(constant_in(b).value_or(0));
          std::has_single_bit(factor)) {
        return factor == 1 ? a : by_constant(Op::Shl, shape, a, std::countr_zero(factor));
      }
      return emulated ? multiply_long_lanes(a, b) : binary(Opcode::vpmulld, Opcode::vpmullq, commutative);
    case Op::BitAnd: return emit(Opcode::vandps, shape, a, b, commutative);
    case Op::BitOr: return emit(Opcode::vorps, shape, a, b, commutative);
    case Op::BitXor: return emit(Opcode::vxorps, shape, a, b, commutative);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return shift_lanes(op, shape, a, b);
    case Op::Neg: return apply(Op::Sub, shape, integer(shape, 0), a);
    case Op::Abs:
      if (emulated) return apply(Op::Max, shape, a, apply(Op::Neg, shape, a));
      return emit(by_size(shape, Opcode::vpabsd, Opcode::vpabsq), shape, a, no_reg, memory_source);
    case Op::Min:
      if (emulated) return select(shape, compare(Op::Lt, shape, a, b), a, b);
      return binary(Opcode::vpminsd, Opcode::vpminsq, commutative);
    case Op::Max:
      if (emulated) return select(shape, compare(Op::Gt, shape, a, b), a, b);
      return binary(Opcode::vpmaxsd, Opcode::vpmaxsq, commutative);
    default: no_instruction();
  }
}

Reg Selector::shift_lanes(Op op, Shape shape, Reg a, Reg count) {
  if (op == Op::Shr && shape.type == Type::I64 && !wide_) {
    const Reg sign = compare(Op::Lt, shape, a, integer(shape, 0));
    return apply(Op::BitXor, shape, shift_lanes(Op::UShr, shape, apply(Op::BitXor, shape, a, sign), count),
                 sign);
  }
  // Each list of opcodes runs: left, right, right unsigned; 32 bits and then 64 for each.
  const int form = 2 * (static_cast<int>(op) - static_cast<int>(Op::Shl)) + (shape.type == Type::I64 ? 1 : 0);
  if (const std::optional<int64_t> bits = constant_in(count)) {
    return emit_immediate(static_cast<Opcode>(code_of(Opcode::vpslld) + form), shape, a,
                          *bits & (shape.bits() - 1));
  }
  const Reg wrapped = by_constant(Op::BitAnd, shape, count, shape.bits() - 1);
  return emit(static_cast<Opcode>(code_of(Opcode::vpsllvd) + form), shape, a, wrapped);
}

Reg Selector::multiply_long_lanes(Reg a, Reg b) {
  const Shape shape{Type::I64, true};
  const auto product = [&](Reg x, Reg y) { return emit(Opcode::vpmuludq, shape, x, y, commutative); };
  const Reg high_by_low = product(by_constant(Op::UShr, shape, a, 32), b);
  const Reg low_by_high = product(a, by_constant(Op::UShr, shape, b, 32));
  const Reg middle = by_constant(Op::Shl, shape, apply(Op::Add, shape, high_by_low, low_by_high), 32);
  return apply(Op::Add, shape, middle, product(a, b));
}

Reg Selector::on_masks(Op op, Reg a, Reg b) {
  const Shape shape{Type::Bool, true};
  const Traits commutes{.commutes = true};
  switch (op) {
    case Op::BitAnd: return emit(wide_ ? Opcode::kandw : Opcode::vandps, shape, a, b, commutes);
    case Op::BitOr: return emit(wide_ ? Opcode::korw : Opcode::vorps, shape, a, b, commutes);
    case Op::BitXor: return emit(wide_ ? Opcode::kxorw : Opcode::vxorps, shape, a, b, commutes);
    case Op::Not: return on_masks(Op::BitXor, a, constant(shape, Scalar::of(true)));
    default: no_instruction();
  }
}

Inst Selector::test(Kind kind, Cond cond, Type type, Reg a, Reg b) const {
  Inst inst = make(Opcode::SetIf, {type}, a, b);
  inst.kind = kind;
  inst.cond = cond;
  if (cond < Cond::Below && constant_in(a)) {
    std::swap(inst.uses[0], inst.uses[1]);
    inst.cond = mirrored(cond);
  }
  use_immediate(inst);
  return inst;
}

Inst Selector::branch_if(Reg condition, bool value) const {
  Inst inst = make(Opcode::SetIf, {Type::Bool}, condition);
  inst.cond = Cond::Ne;
  if (const Inst* comparison = defined_by(condition, Opcode::SetIf)) {
    inst = *comparison;
    inst.def = no_reg;
  }
  inst.kind = Kind::Branch;
  if (!value) inst.cond = opposite(inst.cond);
  return inst;
}

Reg Selector::compare(Op op, Shape shape, Reg a, Reg b) {
  if (is_float(shape.type)) {
    // Ordered and quiet, but for != which holds on NaN.
    constexpr std::array<int64_t, 6> predicates = {0x00, 0x04, 0x11, 0x12, 0x1e, 0x1d};
    Inst inst = make(Opcode::CompareFloats, shape, a, b);
    if (wide_) inst.type = RegType::Mask;
    inst.imm = predicates[comparison_index(op)];
    inst.traits = memory_source;
    const Reg mask = builder_.value(inst);
    return shape.vector ? mask : emit(Opcode::MaskToBool, {Type::Bool}, mask);
  }
  if (shape.vector) return compare_integer_lanes(op, shape, a, b);
  constexpr std::array conds = {Cond::Eq, Cond::Ne, Cond::Lt, Cond::Le, Cond::Gt, Cond::Ge};
  return builder_.value(test(Kind::Pure, conds[comparison_index(op)], shape.type, a, b));
}

Reg Selector::compare_integer_lanes(Op op, Shape shape, Reg a, Reg b) {
  if (shape.type == Type::Bool) {
    const Reg differ = on_masks(Op::BitXor, a, b);
    return op == Op::Ne ? differ : on_masks(Op::Not, differ, no_reg);
  }
  if (wide_) {
    constexpr std::array<int64_t, 6> predicates = {0, 4, 1, 2, 6, 5};
    Inst inst = make(Opcode::CompareIntegers, shape, a, b);
    inst.type = RegType::Mask;
    inst.imm = predicates[comparison_index(op)];
    inst.traits = memory_source;
    return builder_.value(inst);
  }
  if (op == Op::Lt || op == Op::Ge) std::swap(a, b);
  const Opcode opcode = op == Op::Eq || op == Op::Ne ? by_size(shape, Opcode::vpcmpeqd, Opcode::vpcmpeqq)
                                                     : by_size(shape, Opcode::vpcmpgtd, Opcode::vpcmpgtq);
  const Reg mask = emit(opcode, shape, a, b, memory_source);
  return op == Op::Ne || op == Op::Le || op == Op::Ge ? on_masks(Op::Not, mask, no_reg) : mask;
}

Reg Selector::blend(Shape shape, Reg mask, Reg yes, Reg no) {
  return builder_.value(make(Opcode::Blend, shape, no, yes, mask));
}

Reg Selector::select(Shape shape, Reg condition, Reg yes, Reg no) {
  if (yes == no) return yes;
  if (shape.vector && shape.type == Type::Bool) {
    const Reg otherwise = emit(wide_ ? Opcode::kandnw : Opcode::vandnps, shape, condition, no);
    return on_masks(Op::BitOr, on_masks(Op::BitAnd, condition, yes), otherwise);
  }
  if (shape.vector) return blend(shape, condition, yes, no);
  if (is_float(shape.type)) {
    const Inst* from_mask = defined_by(condition, Opcode::MaskToBool);
    if (from_mask != nullptr &&
        (wide_ || builder_.definition(from_mask->uses[0]).lane_bytes >= shape.lane_bytes())) {
      return blend(shape, from_mask->uses[0], yes, no);
    }
    Inst to_mask = make(Opcode::BoolToMask, shape, condition);
    if (wide_) to_mask.type = RegType::Mask;
    return blend(shape, builder_.value(to_mask), yes, no);
  }
  Inst inst = branch_if(condition, true);
  inst.kind = Kind::Pure;
  inst.opcode = code_of(Opcode::MoveIf);
  inst.uses[2] = yes;
  inst.uses[3] = no;
  inst.traits.accumulates = true;
  return builder_.value(inst);
}

Reg Selector::offset_pointer(Reg base, Reg index, int64_t factor) {
  const Shape shape{Type::I64};
  if (!is_index_scale(factor)) return offset_pointer(base, by_constant(Op::Mul, shape, index, factor), 1);
  Inst inst = make(Opcode::AddScaled, shape);
  inst.uses[base_operand] = base;
  inst.uses[index_operand] = index;
  inst.scale = static_cast<uint8_t>(factor);
  return builder_.value(inst);
}

Reg Selector::lowest_bit(Reg bits) { return emit(Opcode::LowestBit, {Type::I32}, bits); }
Reg Selector::without_lowest_bit(Reg bits) { return emit(Opcode::ClearLowestBit, {Type::I32}, bits); }

void Selector::call(uint32_t function) {
  builder_.effect({.kind = Kind::Call, .target = function, .clobbers = ClobbersAll});
}

void Selector::lend(uint32_t buffer) {
  builder_.store({.opcode = code_of(Opcode::Lend)}, {.buffer = buffer});
}

void Selector::launch(uint32_t loop) {
  builder_.effect({.kind = Kind::Launch, .target = loop, .clobbers = ClobbersCallerSaved});
}

}  // namespace nestsmith::native
