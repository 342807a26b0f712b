#pragma once

#include <nestsmith/backends/native/mir/mir.h>

namespace nestsmith::cost {

using OperandValues = std::array<int64_t, native::max_operands>;  // zero where there is none

// Of an access, or of the like of one.
int64_t address_in(const native::Inst& inst, const OperandValues& operands);

// What a Constant, Copy or Pure instruction gives, if it may be part of an address. Else, a hash of its
// operands.
int64_t value_of(const native::MachineFunction& function, const native::Inst& inst,
                 const OperandValues& operands);

// A value that is not known. It is large enough to make a far subscript.
int64_t scattered_value(uint64_t seed);

}  // namespace nestsmith::cost
