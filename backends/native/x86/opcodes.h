#pragma once
// The opcodes that instruction selection hands to the encoder.

#include <cstdint>

// clang-format off
// Those that are one instruction, by the form of their operands. The last source may be in memory.

// result, source, source
#define NESTSMITH_BINARY_OPCODES(X)                                                               \
  X(vaddss) X(vaddsd) X(vaddps) X(vaddpd) X(vsubss) X(vsubsd) X(vsubps) X(vsubpd)                 \
  X(vmulss) X(vmulsd) X(vmulps) X(vmulpd) X(vdivss) X(vdivsd) X(vdivps) X(vdivpd)                 \
  X(vminss) X(vminsd) X(vminps) X(vminpd) X(vmaxss) X(vmaxsd) X(vmaxps) X(vmaxpd)                 \
  X(vandps) X(vandnps) X(vorps) X(vxorps) X(vpaddd) X(vpaddq) X(vpsubd) X(vpsubq)                 \
  X(vpmulld) X(vpmullq) X(vpmuludq) X(vpminsd) X(vpminsq) X(vpmaxsd) X(vpmaxsq)                   \
  X(vpsllvd) X(vpsllvq) X(vpsravd) X(vpsravq) X(vpsrlvd) X(vpsrlvq)                               \
  X(vpcmpeqd) X(vpcmpeqq) X(vpcmpgtd) X(vpcmpgtq) X(vpshufb) X(vpermps)                           \
  X(vpaddb) X(vpaddw) X(vpsubb) X(vpsubw) X(vpmullw) X(vpmulhuw)                                  \
  X(vpminsb) X(vpminsw) X(vpminub) X(vpminuw) X(vpmaxsb) X(vpmaxsw) X(vpmaxub) X(vpmaxuw)
// result, source; the result is a whole vector
#define NESTSMITH_UNARY_OPCODES(X)                                                                \
  X(vsqrtps) X(vsqrtpd) X(vpabsd) X(vpabsq) X(vcvtdq2ps) X(vcvttps2dq) X(vcvtqq2pd) X(vcvttpd2qq) \
  X(vcvtdq2pd) X(vcvtps2pd) X(vpmovsxdq) X(vpmovsxbd) X(vpmovzxbd) X(vpmovsxwd) X(vpmovzxwd)    \
  X(vpabsb) X(vpabsw) X(vpmovsxbw) X(vpmovzxbw)
// result, source; the result is half a vector
#define NESTSMITH_NARROWING_OPCODES(X) X(vcvtpd2ps) X(vcvttpd2dq) X(vcvtqq2ps)
// result, source; both are scalars
#define NESTSMITH_SCALAR_OPCODES(X) X(vsqrtss) X(vsqrtsd) X(vcvtss2sd) X(vcvtsd2ss)
// result, source, immediate
#define NESTSMITH_IMMEDIATE_OPCODES(X)                                                            \
  X(vpslld) X(vpsllq) X(vpsrad) X(vpsraq) X(vpsrld) X(vpsrlq)                                     \
  X(vroundps) X(vroundpd) X(vrndscaleps) X(vrndscalepd) X(vpsllw) X(vpsraw) X(vpsrlw) X(vpermq)
// result, source, source, all in mask registers
#define NESTSMITH_MASK_OPCODES(X) X(kandw) X(kandnw) X(korw) X(kxorw) X(kunpckbw)

#define NESTSMITH_ENUMERATOR(name) name,

namespace nestsmith::native {

enum class Opcode : uint8_t {
  // Constants. `imm` is the value, each lane's value, or the index of a table. A pointer is read at `disp`.
  Literal, Table, ArgumentPointer,

  // On general registers of `bytes` bytes. A missing second source is `imm`.
  Add, Sub, Mul, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned, Negate,
  MultiplyHigh, DivideTruncating, Remainder, SignExtend, LowestBit, ClearLowestBit, AddScaled,
  SetIf,   // 1 if the condition holds, else 0
  MoveIf,  // uses[2] if the condition holds, else uses[3]

  // The first three load or store, by their kind. AddToCell is a store; with no source, it adds 1.
  Move, MaskedMove, Gather, AddToCell, LoadSigned, LoadUnsigned,

  // A store that encodes as nothing. It stands for whatever other threads do to the buffer.
  Lend,

  // Between classes of register.
  IntegerToFloat, FloatToInteger, FirstLane, Splat, MaskToBits, MaskToBool, BoolToMask,

  // On lanes of `lane_bytes` bytes. A comparison's predicate is `imm`.
  CompareFloats, CompareIntegers, FusedMultiplyAdd, FloorScalar,
  Blend,  // uses[1] where the mask uses[2] is set, else uses[0]
  UpperHalf, JoinHalves, UpperMask,
  ShuffleWords,  // in each 16 bytes, two words of uses[0] and then two of uses[1], chosen by `imm`
  Truncate,  // to lanes of `lane_bytes`: from 64 bits to 32, or from 32 to fewer
  CallLibrary,  // `imm` is the address, and `target` the number of the function, from Op::Exp

  NESTSMITH_BINARY_OPCODES(NESTSMITH_ENUMERATOR)
  NESTSMITH_UNARY_OPCODES(NESTSMITH_ENUMERATOR)
  NESTSMITH_NARROWING_OPCODES(NESTSMITH_ENUMERATOR)
  NESTSMITH_SCALAR_OPCODES(NESTSMITH_ENUMERATOR)
  NESTSMITH_IMMEDIATE_OPCODES(NESTSMITH_ENUMERATOR)
  NESTSMITH_MASK_OPCODES(NESTSMITH_ENUMERATOR)
};
// clang-format on

constexpr uint8_t code_of(Opcode opcode) { return static_cast<uint8_t>(opcode); }

}  // namespace nestsmith::native
