#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/run/emitter.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::bytecode {

size_t Emitter::Hash::operator()(const Instruction& instruction) const noexcept {
  const uint64_t operands = (uint64_t{instruction.a.slot} << 40U) ^ (uint64_t{instruction.b.slot} << 20U) ^
                            instruction.c.slot ^ (static_cast<uint64_t>(instruction.op) << 58U);
  return hash_combine(operands, static_cast<uint64_t>(instruction.k));
}

Code Emitter::close_block() {
  Code code = std::move(blocks_.back());
  blocks_.pop_back();
  return code;
}

Operand Emitter::compute(Instruction instruction, std::initializer_list<Operand> operands) {
  Operand result;
  const std::array fields = {&instruction.a, &instruction.b, &instruction.c};
  size_t count = 0;
  for (const Operand& operand : operands) {
    *fields[count++] = operand.reg;
    instruction.lanes |= operand.reg.varying != 0;
    result.level = std::max(result.level, operand.level);
    result.structural &= operand.structural;
  }
  if (result.level == Operand::transient) {
    result.reg = produce(instruction).reg;
    return result;
  }
  const auto [entry, is_new] = computed_.try_emplace(instruction);
  if (is_new) {
    entry->second = instruction.to = fresh(instruction.lanes).reg;
    blocks_[result.level].push_back(instruction);
  }
  result.reg = entry->second;
  return result;
}

Operand Emitter::constant(Type type, Scalar value) {
  Operand result = compute({.action = Action::Constant, .type = type, .k = value.as<int64_t>()}, {});
  result.magnitude = std::abs(static_cast<float>(value.as<int64_t>()));
  return result;
}

Operand Emitter::produce(Instruction instruction) {
  const Operand result = scratch(instruction.lanes);
  instruction.to = result.reg;
  emit(instruction);
  return result;
}

Operand Emitter::fresh(bool varying) {
  Operand result{.level = level(), .structural = false};
  result.reg.slot = slots_;
  result.reg.varying = varying ? 1 : 0;
  slots_ += varying ? lanes_ : 1;
  return result;
}

Operand Emitter::scratch(bool varying) {
  const size_t kind = varying ? 1 : 0;
  if (scratch_used_[kind] == scratch_[kind].size()) scratch_[kind].push_back(fresh(varying).reg);
  return {.reg = scratch_[kind][scratch_used_[kind]++], .level = Operand::transient, .structural = false};
}

Operand Emitter::keep(Operand value) {
  if (value.level != Operand::transient) return value;
  // Earlier statements have finished with this register, and later ones will not be given it.
  scratch_used_[value.reg.varying] -= std::erase(scratch_[value.reg.varying], value.reg);
  value.level = level();
  return value;
}

void Emitter::begin_region(int lanes) {
  lanes_ = lanes;
  for (auto& pool : scratch_) pool.clear();
  begin_statement();
}

}  // namespace nestsmith::bytecode
