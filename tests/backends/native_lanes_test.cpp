// Lanes of 8 and 16 bits, groups side by side, and strided and backward accesses.

#include <nestsmith/ir/random.h>

#include "native_fixture.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;
using testing::Not;

class NativeLanes : public NativeTest {
 protected:
  static std::string assembly_of(const std::string& text, Isa isa = Isa::Avx2) {
    return NativeKernel(parse_kernel(text), {.isa = isa}).assembly();
  }
};

std::string narrow_operand(Random& random) {
  constexpr std::array operands = {"U[i]",     "U[i + 1]", "S[i]", "U[2 * i + 1]", "U[3 * i]", "U[4 * i + 2]",
                                   "U[i / 2]", "W[i]",     "H[i]", "U[0]",         "t",        "3",
                                   "-2",       "128",      "255",  "40000"};
  return operands[random.below(1 + random.below(operands.size())) * 5 % operands.size()];
}

std::string narrow_formula(Random& random, int depth) {
  if (depth == 0) return narrow_operand(random);
  const std::string a = narrow_formula(random, depth - 1);
  const std::string b = narrow_formula(random, static_cast<int>(random.below(depth)));
  constexpr std::array forms = {"({0} + {1})",
                                "({0} - {1})",
                                "({0} * {1})",
                                "({0} & {1})",
                                "({0} | {1})",
                                "({0} ^ {1})",
                                "min({0}, {1})",
                                "max({0}, {1})",
                                "abs({0})",
                                "(-{0})",
                                "(~{0})",
                                "({0} >> 3)",
                                "({0} >>> 1)",
                                "({0} << 2)",
                                "({0} / 9)",
                                "({0} % 7)",
                                "({0} / 4)",
                                "mean({0}, {1})",
                                "({0} < {1} ? {0} : 7)",
                                "({0} >= {1} || {0} == 3 ? 1 : {1})",
                                "({0} != {1} && !({0} > 9) ? {1} : {0})"};
  return fmt::format(fmt::runtime(random.pick(forms)), a, b);
}

TEST_F(NativeLanes, RandomFormulasOnNarrowCells) {
  Random random(1);
  int packed = 0;
  constexpr int count = 400;
  for (int drawn = 0; drawn < count; ++drawn) {
    const std::string formula = narrow_formula(random, 1 + drawn % 3);
    const std::string text = fmt::format(
        "fn mean(a: i32, b: i32) -> i32 = (a + b) / 2\n"
        "kernel k(N = {}) {{ in U: u8[4 * N]; in S: i8[N]; in W: u16[N]; in H: i16[N]; inout Y: {}[3, N]\n"
        "  for j in 0..3 {{ for i in {}..N vector {} {{ tmp t: i32; t = U[i] - 1; Y[j, i] {} {} }} }} }}",
        64 + drawn % 71, name_of(element_types[drawn % 4]), drawn % 5 == 0 ? "29 * j" : "0",
        16 << drawn % 7 % 3, drawn % 11 == 0 ? "+=" : "=", formula);
    const Kernel kernel = parse_kernel(text);
    ASSERT_EQ(native_mismatch(kernel, seeded_arguments(kernel, drawn)), "") << text;
    const std::string code = assembly_of(text);
    packed += code.contains("vpsubw") || code.contains("vpsubb") || code.contains("vpmovzxbw") ? 1 : 0;
  }
  EXPECT_GT(packed, count / 4);
}

TEST_F(NativeLanes, BytesStayBytesWhereTheyFit) {
  const std::string text =
      "kernel k() { in A: u8[200]; out B: u8[199]; for i in 0..199 vector 64 { B[i] = max(A[i], A[i + 1]) } "
      "}";
  for (const Isa isa : all_isas)
    EXPECT_THAT(assembly_of(text, isa), testing::AllOf(HasSubstr("vpmaxub"), Not(HasSubstr("vpmovzx"))));
}

TEST_F(NativeLanes, ATmpHoldsOnlyWhatIsStoredInIt) {
  const auto text = [](std::string_view other) {
    return fmt::format(
        "fn twice(x: i32) -> i32 = 2 * x\n"
        "kernel k() {{ in A: u8[70]; in W: u16; out B: u8[69]; tmp T: u16[70]\n"
        "  for j in 0..70 {{ T[j] = twice(A[j]) + 1 }}; {}\n"
        "  for i in 0..69 vector 32 {{ B[i] = (T[i] + T[i + 1]) / 5 }} }}",
        other);
  };
  EXPECT_THAT(assembly_of(text("T[3] = 9")), HasSubstr("vpmulhuw"));
  for (const std::string_view other : {"T[3] = 9", "T[3] = -1", "T[3] *= 128", "T[3] = W | 0xff00"})
    expect_right_at_every_width(text(other));
}

TEST_F(NativeLanes, AChoiceOfTheLesserIsOneInstruction) {
  for (const std::string_view test : {"<", "<=", ">", ">="}) {
    for (const std::string_view arms : {"A[i] : B[i]", "B[i] : A[i]"}) {
      const std::string text = fmt::format(
          "kernel k() {{ in A: TYPE[40]; inout B: TYPE[40]\n"
          "  for i in 0..40 {{ B[i] = A[i] {} B[i] ? {} }} }}",
          test, arms);
      EXPECT_THAT(assembly_of(for_type(text, Type::F32)).contains("vblend"), test.size() == 2);
      const Kernel kernel = parse_kernel(for_type(text, Type::F32));
      Arguments inputs = seeded_arguments(kernel, 1);
      constexpr std::array special = {0.0F, -0.0F, NAN, 1.0F};
      for (size_t cell = 0; cell < 16; ++cell) {
        inputs[0].view<float>()[cell] = special[cell / 4];
        inputs[1].view<float>()[cell] = special[cell % 4];
      }
      expect_right_at_every_width(kernel, inputs);
      expect_right_at_every_width(for_type(text, Type::I16));
    }
  }
}

TEST_F(NativeLanes, BoundsFromDataAreCheckedAtBothEnds) {
  const Kernel kernel = parse_kernel(R"(kernel k() { in ends: i32[2]; in A: i32[41]; out B: i32[40, 20]
    for j in 0..40 { for i in ends[0]..ends[1] { B[j, i - 1] = A[2 * i - 1] + A[i] } } })");
  for (const int width : {0, 8}) {
    for (const auto& ends : {std::array{1, 21}, std::array{0, 21}, std::array{1, 22}, std::array{30, 5}}) {
      Arguments inputs = seeded_arguments(kernel, 1);
      std::ranges::copy(ends, inputs[0].view<int32_t>().begin());
      EXPECT_EQ(native_mismatch(at_width(kernel, width), inputs), "");
    }
  }
}

TEST_F(NativeLanes, GroupsSideBySideKeepTheirOwnNames) {
  for (const Type type : element_types) {
    expect_right_at_every_width(for_type(R"(kernel k(N = 139) { in A: TYPE[5, N]; inout B: TYPE[4, N]
      for o in 0..4 { for i in 37 * o..N {
        tmp sum: VALUE; tmp seen: VALUE[5]; let first = A[0, i]; sum = B[o, i]
        for k in 0..5 { seen[k] = sum; if k != o { for r in 0..k { sum += seen[r] * first } } }
        if first > 0 { for q in 0..2 { sum -= A[q, i] } }
        B[o, i] = sum } } })",
                                         type));
  }
}

TEST_F(NativeLanes, ColumnsOfRowsAreTransposed) {
  const std::string text = R"(kernel k() { in A: TYPE[37, 11]; inout S: TYPE[37]
    for i in 0..37 MARK { for k in 0..2 { S[i] += A[i, 4 * k] - A[i, 4 * k + 1] * A[i, 4 * k + 2] + A[i, 4 * k + 3] }
                          LAST } })";
  const auto with = [&](std::string_view mark, std::string_view last) {
    std::string result = text;
    return result.replace(result.find("LAST"), 4, last).replace(result.find("MARK"), 4, mark);
  };
  for (const Type type : element_types)
    expect_right_at_every_width(for_type(with("", "S[i] += A[i, 10]"), type));
  EXPECT_THAT(assembly_of(for_type(with("vector 8", ""), Type::F32)), HasSubstr("vshufps"));
}

TEST_F(NativeLanes, ALoopThatWalksDownNeedsNoShuffles) {
  const std::string text =
      "kernel k(N = 48) { inout A: TYPE[N + 3]; in B: TYPE[N]\n"
      "  for i in 0..N MARK { A[N + 2 - i] = A[N - 1 - i] + B[N - 1 - i] * VALUE(i) } }";
  const auto marked = [&](std::string_view mark) {
    return std::string(text).replace(text.find("MARK"), 4, mark);
  };
  for (const Type type : element_types) {
    const Kernel kernel = parse_kernel(for_type(marked(""), type));
    for (const int64_t size : {5, 48, 77}) {
      const Kernel sized = kernel.with_sizes(std::array{Size{Name("N"), size}});
      expect_right_at_every_width(sized, seeded_arguments(sized, 1));
    }
  }
  EXPECT_THAT(assembly_of(for_type(marked("vector 8"), Type::I32)), Not(HasSubstr("vperm")));
}

}  // namespace
}  // namespace nestsmith
