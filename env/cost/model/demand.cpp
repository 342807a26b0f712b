#include <nestsmith/backends/native/x86/opcodes.h>
#include <nestsmith/env/cost/model/demand.h>

#include <bit>

namespace nestsmith::cost {
namespace {

using native::Action;
using native::Kind;
using native::Opcode;
using native::RegType;

// Of exp, log, pow, sin, cos and tanh, beside the first.
constexpr std::array library_lengths = {1.0, 2.0, 5.5, 2.0, 2.5, 4.0};

// Each method gives a latency.
class Tally {
 public:
  Tally(const Processor& processor, double runs, Demand& demand)
      : cpu_(processor), runs_(runs), demand_(demand) {}

  double of(const native::Inst& inst, const native::AllocatedInst& step) {
    if (step.action == Action::Spill || step.action == Action::Reload) {
      issue(1);
      return access(step.action == Action::Spill, step.type);
    }
    switch (inst.kind) {
      case Kind::Copy: issue(step.def != step.uses[0] ? 1 : 0); return 0;
      case Kind::Constant: return constant(inst);
      case Kind::Check:
      case Kind::Branch: use(Unit::Branch, cpu_.branch); return integer(1);
      case Kind::Call:
        issue(4);  // with the return, and the callee's frame
        use(Unit::FrontEnd, cpu_.call);
        return 0;
      case Kind::Load:
      case Kind::Store: return memory(inst);
      case Kind::Pure:
        return static_cast<Opcode>(inst.opcode) <= Opcode::MoveIf ? on_integers(inst, step) : on_lanes(inst);
      default: return 0;
    }
  }

 private:
  void use(Unit unit, double cycles) { demand_[unit] += runs_ * cycles; }

  void issue(double operations) {
    demand_.operations += runs_ * operations;
    use(Unit::FrontEnd, operations * cpu_.issue);
  }

  double access(bool stores, RegType type) {
    const bool general = type == RegType::Integer;
    stores ? use(Unit::Store, general ? cpu_.store : cpu_.vector_store)
           : use(Unit::Load, general ? cpu_.load : cpu_.vector_load);
    return 0;
  }

  double integer(double operations) {
    issue(operations);
    use(Unit::Integer, operations * cpu_.integer);
    return operations;
  }

  double vector(Unit unit, double cycles, double latency, double operations = 1) {
    issue(operations);
    use(Unit::Vector, operations * cpu_.vector);
    use(unit, cycles);
    return latency;
  }

  double constant(const native::Inst& inst) {
    const bool is_literal = static_cast<Opcode>(inst.opcode) == Opcode::Literal;
    if (is_literal && inst.type == RegType::Integer) return integer(1);
    issue(1);
    return is_literal && inst.imm == 0 ? 0 : access(false, inst.type);
  }

  double memory(const native::Inst& inst) {
    const bool stores = inst.kind == Kind::Store;
    switch (static_cast<Opcode>(inst.opcode)) {
      case Opcode::Gather: {
        const double half_lanes = inst.lane_bytes == 4 ? 1 : 0.6;
        return vector(Unit::FrontEnd, half_lanes * cpu_.gather, half_lanes * 16, half_lanes * 16);
      }
      case Opcode::MaskedMove:
        access(stores, inst.type);
        return stores ? vector(Unit::FrontEnd, cpu_.masked_store, 4, 16)
                      : vector(Unit::Load, cpu_.masked_load, 1);
      case Opcode::AddToCell: return access(false, inst.type) + integer(1) + access(true, inst.type);
      case Opcode::Move:
      case Opcode::LoadSigned:
      case Opcode::LoadUnsigned:
      case Opcode::Splat: issue(1); return access(stores, inst.type);
      default: return access(stores, inst.type) + on_lanes(inst);
    }
  }

  double on_integers(const native::Inst& inst, const native::AllocatedInst& step) {
    const auto opcode = static_cast<Opcode>(inst.opcode);
    const bool by_constant = inst.uses[1] == native::no_reg;
    const bool overwrites = step.def == step.uses[0] || (!by_constant && step.def == step.uses[1]);
    switch (opcode) {
      case Opcode::Add:
      case Opcode::SignExtend:
      case Opcode::AddScaled: return integer(1);
      case Opcode::SetIf: return integer(3);
      case Opcode::MoveIf:
        issue(step.def == step.uses[2] || step.def == step.uses[3] ? 0 : 1);
        return integer(2);
      case Opcode::DivideTruncating:
      case Opcode::Remainder:
        use(Unit::Divider, cpu_.integer_divide * (inst.bytes == 8 ? 1.2 : 1));
        integer(4);
        return cpu_.integer_divide_latency;
      default: break;
    }
    issue(overwrites ? 0 : 1);
    const bool shifts = by_constant && inst.imm > 0 && std::has_single_bit(static_cast<uint64_t>(inst.imm));
    if (opcode != Opcode::MultiplyHigh && (opcode != Opcode::Mul || shifts)) return integer(1);
    use(Unit::Multiplier, cpu_.multiply);
    return 2 + integer(opcode == Opcode::Mul ? 1 : 2);
  }

  double on_lanes(const native::Inst& inst) {
    using enum Opcode;
    const auto opcode = static_cast<Opcode>(inst.opcode);
    const auto among = [&](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };
    const double width = inst.lane_bytes == 8 ? 1.3 : 1;
    if (among(vaddss, vsubpd)) return vector(Unit::FloatAdd, cpu_.float_add, cpu_.add_latency);
    if (among(vmulss, vmulpd) || among(vpmulld, vpmuludq) || among(vpmullw, vpmulhuw))
      return vector(Unit::FloatMultiply, cpu_.float_multiply, cpu_.add_latency);
    if (among(vdivss, vdivpd))
      return vector(Unit::Divider, width * cpu_.float_divide, width * cpu_.divide_latency);
    if (among(vsqrtps, vsqrtpd) || among(vsqrtss, vsqrtsd))
      return vector(Unit::Divider, 1.5 * width * cpu_.float_divide, 1.4 * width * cpu_.divide_latency);
    if (among(vminss, vmaxpd) || opcode == CompareFloats || opcode == Blend)
      return vector(Unit::FloatMultiply, cpu_.float_multiply, 1);
    if (among(vcvtdq2ps, vcvtsd2ss) || among(vroundps, vrndscalepd) || opcode == FloorScalar)
      return vector(Unit::FloatAdd, cpu_.float_add, cpu_.add_latency);
    if (among(vpsllvd, vpsrlvq) || among(vpslld, vpsrlq) || among(vpsllw, vpermq) || opcode == vpshufb ||
        opcode == ShuffleWords)
      return vector(Unit::Shuffle, cpu_.shuffle, 1);
    switch (opcode) {
      case FusedMultiplyAdd: return vector(Unit::FloatMultiply, cpu_.float_multiply, cpu_.fma_latency);
      case vpermps:
      case Truncate: return vector(Unit::Shuffle, 4 * cpu_.shuffle, 8, 2);
      case JoinHalves:
        if (inst.kind == Kind::Load) return vector(Unit::Shuffle, 0, 1);
        [[fallthrough]];
      case UpperHalf: return vector(Unit::Shuffle, 2 * cpu_.shuffle, 3);
      case CallLibrary: {
        const double length = library_lengths[inst.target] * width;
        const double cycles =
            length * (inst.type == RegType::Vector ? cpu_.vector_library_call : cpu_.library_call);
        demand_.operations += runs_ * 2 * cycles;
        return vector(Unit::FrontEnd, cycles, length * cpu_.library_latency, 2);
      }
      default: break;
    }
    if (among(IntegerToFloat, BoolToMask))
      return vector(Unit::Shuffle, cpu_.transfer, cpu_.transfer_latency, 2);
    return vector(Unit::Shuffle, 0, 1);
  }

  const Processor& cpu_;
  double runs_;
  Demand& demand_;
};

}  // namespace

double add_demand(const native::MachineFunction& function, const native::AllocatedInst& step, double runs,
                  const Processor& processor, Demand& demand) {
  return Tally(processor, runs, demand).of(function.code[step.inst], step);
}

}  // namespace nestsmith::cost
