#include <nestsmith/backends/native/x86/opcodes.h>
#include <nestsmith/env/cost/model/integer_values.h>
#include <nestsmith/ir/arithmetic.h>
#include <nestsmith/ir/hash.h>

namespace nestsmith::cost {
namespace {

using native::Cond;
using native::Opcode;

bool is_met(Cond cond, int64_t a, int64_t b) {
  switch (cond) {
    case Cond::Eq: return a == b;
    case Cond::Lt: return a < b;
    case Cond::Gt: return a > b;
    case Cond::Below: return static_cast<uint64_t>(a) < static_cast<uint64_t>(b);
    default: return !is_met(opposite(cond), a, b);
  }
}

// In the order of Opcode, from Add.
constexpr std::array plain_ops = {Op::Add,    Op::Sub, Op::Mul, Op::BitAnd, Op::BitOr,
                                  Op::BitXor, Op::Shl, Op::Shr, Op::UShr,   Op::Neg};

}  // namespace

int64_t scattered_value(uint64_t seed) { return static_cast<int64_t>(scramble(seed) >> 46U); }

int64_t address_in(const native::Inst& inst, const OperandValues& operands) {
  return static_cast<int64_t>(static_cast<uint64_t>(operands[native::base_operand]) +
                              static_cast<uint64_t>(operands[native::index_operand]) * inst.scale +
                              inst.disp);
}

int64_t value_of(const native::MachineFunction& function, const native::Inst& inst,
                 const OperandValues& operands) {
  const int64_t a = operands[0];
  if (inst.kind == native::Kind::Copy) return a;
  const int64_t b = inst.uses[1] != native::no_reg ? operands[1] : inst.imm;
  const auto apply = [&](Op op) {
    return evaluate(op, Type::I64, Scalar::of(a), Scalar::of(b)).as<int64_t>();
  };
  const auto opcode = static_cast<Opcode>(inst.opcode);
  if (opcode >= Opcode::Add && opcode <= Opcode::Negate)
    return apply(plain_ops[inst.opcode - code_of(Opcode::Add)]);
  switch (opcode) {
    case Opcode::Literal: return inst.imm;
    case Opcode::Table: return function.tables[inst.imm][1];  // a vector stands for its second lane
    case Opcode::ArgumentPointer: return 0;
    case Opcode::AddScaled: return address_in(inst, operands);
    case Opcode::MultiplyHigh:
      return static_cast<int64_t>(__uint128_t{static_cast<uint64_t>(a)} * static_cast<uint64_t>(b) >>
                                  (8U * inst.bytes));
    case Opcode::DivideTruncating: return apply(Op::Div);
    case Opcode::Remainder: return apply(Op::Mod);
    case Opcode::SetIf: return is_met(inst.cond, a, b) ? 1 : 0;
    case Opcode::MoveIf: return operands[is_met(inst.cond, a, b) ? 2 : 3];
    case Opcode::SignExtend:
    case Opcode::Splat: return a;
    case Opcode::vpaddd: return apply(Op::Add);
    case Opcode::vpsubd: return apply(Op::Sub);
    case Opcode::vpmulld: return apply(Op::Mul);
    case Opcode::vpslld: return apply(Op::Shl);
    case Opcode::vpminsd: return std::min(a, b);
    case Opcode::vpmaxsd: return std::max(a, b);
    // The immediate of a library call is an address, which differs between processes.
    default: return scattered_value(static_cast<uint64_t>(a) * 31 + static_cast<uint64_t>(operands[1]));
  }
}

}  // namespace nestsmith::cost
