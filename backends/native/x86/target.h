#pragma once
// Facts about x86-64 that selection and encoding share.

#include <nestsmith/backends/native/isa.h>
#include <nestsmith/backends/native/mir/mir.h>
#include <nestsmith/ir/op.h>

namespace nestsmith::native {

// Physical registers: 16 general ones in the processor's order, then the vector ones, then the masks.
constexpr unsigned first_vector_reg = 16;
constexpr unsigned first_mask_reg = 48;

constexpr int vector_bytes_of(Isa isa) { return isa == Isa::Avx512 ? 64 : 32; }

// What a gather works in: its result, and its mask, which the processor clears.
constexpr unsigned gather_result_reg(Isa isa) { return first_vector_reg + (isa == Isa::Avx512 ? 31 : 14); }
constexpr unsigned gather_mask_reg(Isa isa) {
  return isa == Isa::Avx512 ? first_mask_reg + 7 : first_vector_reg + 15;
}

// The values of Inst::clobbers.
enum Clobbered : uint8_t {
  ClobbersNothing,
  ClobbersRaxRdx,
  ClobbersGatherRegs,
  ClobbersCallerSaved,
  ClobbersAll
};

const RegisterFile& register_file(Isa isa);

// The address of SLEEF's function for a vector of `isa`, or with none for a scalar.
uintptr_t library_function(Op op, Type type, std::optional<Isa> isa);

}  // namespace nestsmith::native
