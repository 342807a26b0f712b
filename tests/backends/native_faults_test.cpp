// What native code does with a kernel that is wrong.

#include <nestsmith/ir/limits.h>

#include "native_fixture.h"

namespace nestsmith {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class NativeFaults : public NativeTest {
 protected:
  static std::optional<Fault> run(const Kernel& kernel, const NativeOptions& options = {}) {
    Arguments arguments = seeded_arguments(kernel, 1);
    return NativeKernel(kernel, options).run(pointers_to(arguments));
  }
};

TEST_F(NativeFaults, NameTheStatementAndTheFirstWrongSubscript) {
  for (const auto& [subscript, index] : {std::pair{"i + 3", "20"},
                                         {"16 - i", "-1"},
                                         {"i / 17 * 25", "25"},
                                         {"i / 17 * 4294967296", "4294967296"},
                                         {"j + 20", "20"}}) {
    const Kernel kernel = parse_kernel(
        fmt::format("kernel k() {{ in A: u8[2, 20]; out B: i32[20]\n for j in 0..2 {{ for i in 0..20 {{\n"
                    "  copy: B[i] = A[j, {}] }} }} }}",
                    subscript));
    for (const int width : vector_widths) {
      ASSERT_EQ(native_mismatch(at_width(kernel, width)), "");
      for (const Isa isa : supported_isas()) {
        const std::optional<Fault> fault = run(at_width(kernel, width), {.isa = isa});
        ASSERT_TRUE(fault);
        EXPECT_EQ(fault->where.line, 3);
        EXPECT_THAT(fault->message,
                    AllOf(HasSubstr("copy reads A["), HasSubstr(fmt::format("index {} is", index)),
                          HasSubstr("dimension 1 of A has the extent 20")));
      }
    }
  }
}

TEST_F(NativeFaults, ComeFromStoresUnusedLoadsAndEmptyBuffers) {
  for (const std::string_view body : {"B[i + 1] = 1.0", "let x = B[i * i]", "tmp T: f32[N - 9]; T[0] = 1.0",
                                      "B[i] = i == 8 ? B[N] : 0.0", "if i == 8 { S[N] += 1 }"}) {
    const Kernel kernel = parse_kernel(
        fmt::format("kernel k(N = 9) {{ inout B: f32[N]; inout S: i32[N]; for i in 0..N {{ {} }} }}", body));
    for (const int width : vector_widths) {
      const std::optional<Fault> fault = run(at_width(kernel, width));
      ASSERT_TRUE(fault) << body;
      EXPECT_EQ(fault->kind, Fault::Kind::OutOfBounds);
    }
  }
}

TEST_F(NativeFaults, DoNotComeFromCodeThatNeverRuns) {
  expect_right_at_every_width(R"(kernel k(N = 9) { in A: f32[N]; inout B: f32[N]; in n: i32
    for j in 0..N + 3 {
      for t in j..N { B[j] += A[j] }
      for i in 0..N { if j < N { B[i] += A[j] }; if i > N + i64(n) * 0 { B[i] = A[-1] } }
    } })");
}

TEST_F(NativeFaults, CallDepthIsLimitedExactly) {
  const Kernel kernel = parse_kernel(R"(
    fn one(n: i64) -> i64 = n * 0 + 1
    fn depth(n: i64) -> i64 = n <= 2 ? one(n) + 1 : depth(n - 1) + 1
    kernel k(N = 1) { out R: i64
      deep: R = depth(N) })");
  const auto of_depth = [&](int64_t depth) { return kernel.with_sizes(std::array{Size{Name("N"), depth}}); };
  EXPECT_FALSE(run(of_depth(limits::call_depth)));
  EXPECT_EQ(native_mismatch(of_depth(limits::call_depth)), "");
  EXPECT_EQ(native_mismatch(of_depth(limits::call_depth + 1)), "");
  const std::optional<Fault> fault = run(of_depth(limits::call_depth + 1));
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->where.line, 5);
  EXPECT_THAT(fault->message, HasSubstr("deep calls depth"));
}

TEST_F(NativeFaults, ABudgetStopsLoopsAndCalls) {
  const Kernel loops =
      parse_kernel("kernel k() { inout R: i64; for i in 0..10 { for j in 0..i { R += j } } }");
  EXPECT_FALSE(run(loops, {.budget = 55}));
  EXPECT_EQ(run(loops, {.budget = 54}).value().kind, Fault::Kind::Budget);
  const Kernel calls = parse_kernel(
      "fn fib(n: i64) -> i64 = n < 2 ? n : fib(n - 1) + fib(n - 2)\n kernel k() { out R: i64; R = fib(200) "
      "}");
  EXPECT_EQ(run(calls, {.budget = 100000}).value().kind, Fault::Kind::Budget);
}

TEST_F(NativeFaults, AWrongNumberOfArgumentsIsAnError) {
  const NativeKernel native(parse_kernel("kernel k() { out R: i64; R = 1 }"));
  EXPECT_THAT([&] { (void)native.run({}); },
              testing::ThrowsMessage<Error>(HasSubstr("takes 1 arguments, not 0")));
}

TEST_F(NativeFaults, CodeRunsOnlyOnAProcessorThatSupportsIt) {
  const Kernel kernel = parse_kernel("kernel k() { out R: i64; R = 1 }");
  for (const Isa isa : all_isas) {
    if (is_supported(isa)) {
      EXPECT_FALSE(run(kernel, {.isa = isa}));
    } else {
      EXPECT_THAT([&] { run(kernel, {.isa = isa}); },
                  testing::ThrowsMessage<Error>(HasSubstr("does not support")));
    }
  }
}

TEST_F(NativeFaults, TheEnvironmentSelectsTheInstructionSet) {
  setenv("NESTSMITH_ISA", "avx2", 1);
  EXPECT_EQ(default_isa(), Isa::Avx2);
  setenv("NESTSMITH_ISA", "neon", 1);
  EXPECT_THAT(default_isa, testing::ThrowsMessage<Error>(HasSubstr("NESTSMITH_ISA is 'neon'")));
  unsetenv("NESTSMITH_ISA");
  EXPECT_EQ(default_isa(), supported_isas().back());
}

}  // namespace
}  // namespace nestsmith
