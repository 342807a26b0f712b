// The shape of the code: vector loops use vectors, tiles stay in registers, and each stage does its job.

#include <fstream>
#include <sstream>

#include "native_fixture.h"

namespace nestsmith {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class NativeCode : public NativeTest {
 protected:
  static std::string assembly(const Kernel& kernel, Isa isa = default_isa()) {
    return NativeKernel(kernel, {.isa = isa}).assembly();
  }

  static std::string first_loop(const std::string& assembly) { return loops_in(assembly).at(0); }

  static Kernel without(const Kernel& kernel, Stage stage) {
    return without_stages(kernel, 1U << static_cast<unsigned>(stage));
  }
};

TEST_F(NativeCode, VectorLoopsUseVectorInstructions) {
  struct Case {
    Type type;
    std::string_view statement;
    std::string_view instruction;
  };
  for (const auto& [type, statement, instruction] :
       std::initializer_list<Case>{{Type::F32, "B[i] = A[i] * B[i]", "vmulps"},
                                   {Type::F64, "B[i] = sqrt(A[99 - i])", "vsqrtpd"},
                                   {Type::I32, "B[i] = A[i] / 7", "vpmuludq"},
                                   {Type::I32, "B[i] = A[i] % B[i]", "vdivpd"},
                                   {Type::I64, "B[i] = A[i] / 10", "vpmuludq"},
                                   {Type::U8, "B[i] = A[i] * A[i] / 3 % (B[i] + 1)", "vpmovzxbd"},
                                   {Type::I32, "B[i] = A[99 - i]", "vpermps"},
                                   {Type::U8, "B[i] = A[B[i]]", "vgatherdps"},
                                   {Type::F64, "B[i] = A[7 * i]", "vgatherdpd"},
                                   {Type::F32, "B[i] = f32(i32(A[i]))", "vcvttps2dq"},
                                   {Type::F32, "if A[i] > 0.0 { B[i] = 1.0 }", "vcmpps"},
                                   {Type::F32, "B[i] = half(A[i])", "vdivps"},
                                   {Type::I64, "B[0] += A[i]", "vpaddq"}}) {
    const Kernel kernel = parse_kernel(
        for_type(fmt::format("fn half(x: f32) -> f32 = x / 2.0\n"
                             "kernel k() {{ in A: TYPE[700]; inout B: TYPE[100]; for i in 0..100 {{ {} }} }}",
                             statement),
                 type));
    for (const Isa isa : all_isas) {
      const std::string wanted = fmt::format("{} [^\n]*{}mm", instruction, isa == Isa::Avx2 ? 'y' : 'z');
      EXPECT_THAT(first_loop(assembly(at_width(kernel, 16), isa)), ContainsRegex(wanted)) << statement;
      EXPECT_THAT(assembly(kernel, isa), Not(ContainsRegex(wanted))) << statement;
    }
  }
}

TEST_F(NativeCode, Avx2CodeUsesNothingOfAvx512) {
  const Kernel kernel = parse_kernel(R"(kernel k(N = 37) { in A: i64[N]; inout B: f32[N]; out C: u8[N]
    for i in 0..N vector 16 { B[i] = floor(f32(abs(A[i] * A[i]) >> 3)); C[i] = i32(min(i64(B[i]), A[i])) } })");
  EXPECT_THAT(assembly(kernel, Isa::Avx2),
              Not(ContainsRegex("zmm|k[0-7]|mm(1[6-9]|[23][0-9])|vpmullq|vpsraq|vrndscale")));
}

TEST_F(NativeCode, ARegisterTileTouchesMemoryOnlyForItsOperands) {
  const Kernel kernel =
      parse_kernel(R"(kernel k(K = 50) { in A: f32[2, K]; in B: f32[K, 32]; out C: f32[2, 32]
    tmp T: f32[2, 32]
    for j in 0..32 vector 16 { T[0, j] = 0.0; T[1, j] = 0.0 }
    for k in 0..K {
      for j in 0..32 vector 16 { T[0, j] = fma(A[0, k], B[k, j], T[0, j]) }
      for j in 0..32 vector 16 { T[1, j] = fma(A[1, k], B[k, j], T[1, j]) }
    }
    for r in 0..2 { for j in 0..32 { C[r, j] = T[r, j] } } })");
  EXPECT_EQ(native_mismatch(kernel), "");
  for (const Isa isa : all_isas) {
    const int vectors = isa == Isa::Avx2 ? 4 : 2;
    const std::string loop = first_loop(assembly(kernel, isa));
    EXPECT_EQ(count_of("vfmadd231ps", loop), 2 * vectors) << loop;
    EXPECT_EQ(count_of("[", loop), 2 + vectors) << loop;
    EXPECT_EQ(count_of("\n", loop), 2 * vectors + 2 + vectors + 4) << loop;
  }
}

TEST_F(NativeCode, ARecurrenceDoesNotReadBackWhatItStored) {
  for (const std::string_view store : {"A[i] = A[i - 1] * A[i]", "A[0] *= A[i]"}) {
    const Kernel kernel =
        parse_kernel(fmt::format("kernel k(N = 99) {{ inout A: f32[N]; for i in 1..N {{ {} }} }}", store));
    EXPECT_EQ(count_of("[", first_loop(assembly(kernel))), 2) << store;
    EXPECT_EQ(count_of("[", first_loop(assembly(without(kernel, Stage::TmpPromotion)))), 3) << store;
  }
}

TEST_F(NativeCode, EachStageCanBeSwitchedOff) {
  const Kernel kernel = parse_kernel(R"(kernel k(N = 50) { in A: f32[N, N]; in x: f32[N]; inout y: f32[N]
    for i in 0..N { for j in 0..N {
      let square = A[j, i] * A[j, i]
      y[i] += square + (x[j] / (x[j] + 1.0) / (x[j] + 2.0))
    } } })");
  const auto loop_without = [&](Stage stage) { return first_loop(assembly(without(kernel, stage))); };
  const std::string loop = first_loop(assembly(kernel));
  EXPECT_THAT(loop, Not(HasSubstr("imul")));
  EXPECT_THAT(loop_without(Stage::StrengthReduction), HasSubstr("imul"));
  EXPECT_EQ(count_of("[", loop), 2);
  EXPECT_EQ(count_of("[", loop_without(Stage::ValueNumbering)), 5);
  EXPECT_EQ(count_of("[", loop_without(Stage::TmpPromotion)), 4);
  EXPECT_LT(loop.find("vdivss"), loop.find("vmulss"));
  const std::string unscheduled = loop_without(Stage::InstructionScheduling);
  EXPECT_GT(unscheduled.find("vdivss"), unscheduled.find("vmulss"));
  EXPECT_THAT(loop, Not(HasSubstr("rsp")));
  EXPECT_THAT(loop_without(Stage::RegisterAllocation), HasSubstr("rsp"));
  EXPECT_GT(NativeKernel(without(kernel, Stage::RegisterAllocation)).spill_score(),
            NativeKernel(kernel).spill_score());
  for (unsigned stages = 0; stages < 1U << stage_names.size(); ++stages) {
    EXPECT_EQ(native_mismatch(without_stages(kernel, stages)), "");
  }
}

TEST_F(NativeCode, TheSpillScoreFollowsTripCounts) {
  const auto score = [](int trips) {
    return NativeKernel(parse_kernel(fmt::format("kernel k(N = {}) {{ in A: f32[N]; out B: f32[N]\n"
                                                 "  for i in 0..N {{ B[i] = A[i] }} }}",
                                                 trips)))
        .spill_score();
  };
  // A load costs 4, and a store 1.
  EXPECT_DOUBLE_EQ(score(300) - score(100), 200 * 5);
}

TEST_F(NativeCode, IsNeverWritableAndExecutable) {
  const NativeKernel native(parse_kernel("kernel k() { out R: i64; R = 1 }"));
  std::stringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  EXPECT_THAT(maps.str(), HasSubstr(" r-xp "));
  EXPECT_THAT(maps.str(), Not(HasSubstr(" rwxp ")));
}

}  // namespace
}  // namespace nestsmith
