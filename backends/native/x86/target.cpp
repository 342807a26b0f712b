#include <nestsmith/backends/native/x86/target.h>

namespace nestsmith {

std::span<const Isa> supported_isas() {
#ifdef __x86_64__
  // These also ask whether the operating system saves the registers.
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  if (avx2) return std::span(all_isas).first(avx512 ? 2 : 1);
#endif
  return std::span(all_isas).first(0);
}

namespace native {
namespace {

RegisterFile make_register_file(Isa isa) {
  constexpr RegSet rax_and_rdx = 0b101;
  constexpr RegSet rsp_and_rbp = 0b110000;  // the stack and the workspace
  constexpr RegSet general = 0xffff & ~rsp_and_rbp;
  constexpr RegSet general_callee_saved = 0xf008;  // rbx, and r12 to r15
  const bool wide = isa == Isa::Avx512;
  const RegSet vectors = (wide ? RegSet{0xffffffff} : RegSet{0xffff}) << first_vector_reg;
  const RegSet masks = wide ? RegSet{0xfe} << first_mask_reg : 0;  // k0 cannot mask anything
  const RegSet all = general | vectors | masks;
  return {.allocatable = {general, vectors, vectors, masks},
          .spill_bytes = {8, 8, static_cast<uint32_t>(vector_bytes_of(isa)), 2},
          .clobbers = {{},
                       {rax_and_rdx, true},
                       {RegSet{1} << gather_result_reg(isa) | RegSet{1} << gather_mask_reg(isa), true},
                       {all & ~general_callee_saved},
                       {all}}};
}

}  // namespace

const RegisterFile& register_file(Isa isa) {
  static const std::array files = {make_register_file(Isa::Avx2), make_register_file(Isa::Avx512)};
  return files[static_cast<size_t>(isa)];
}

}  // namespace native
}  // namespace nestsmith
