// Hints shape the code and change no result, and a stage that is off leaves its work undone.

#include <nestsmith/ir/limits.h>

#include "native_fixture.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;
using testing::Not;

class NativeHints : public NativeTest {
 protected:
  static constexpr unsigned every_stage = (1U << stage_names.size()) - 1;

  static std::string code_of(const std::string& text) { return NativeKernel(parse_kernel(text)).assembly(); }
};

TEST_F(NativeHints, IterativeFunctionsAreLoopsWithTheSameValuesAndFaults) {
  for (const auto& [type, body, calls_remain] :
       std::initializer_list<std::tuple<const char*, const char*, bool>>{
           {"i64", "n <= 1 ? a : f(n - 1, a + n)", false},
           {"i64", "n > 1 ? (2 * n + 1) * f(n - 1, a) : a", false},
           {"i64", "n <= 1 ? a : f(n - 1, a + 1) - n", false},
           {"i64", "n <= 1 ? a : n % 3 == 0 ? max(f(n - 1, -a), n) : n == a ? 5 : f(n - 1, a)", false},
           {"i64", "a ^ (n <= 1 ? 9 : f(n - 1, n))", false},
           {"i64", "f(n + 1, a)", false},
           {"bool", "n <= 1 || (n != a && f(n - 1, a))", false},
           {"i64", "n <= 1 ? same(a) : f(n - 1, a + 1)", true},
           {"i64", "n <= 1 ? 1 : f(n - 1, a) + f(n % 2, a)", true},
           {"i64", "n <= 1 ? a : n - f(n - 1, a)", true},
           {"f64", "n <= 1 ? 1.0 : 0.1 + f(n - 1, a)", true}}) {
    const Kernel kernel = parse_kernel(fmt::format(R"(fn same(a: i64) -> i64 = a
      fn f(n: i64, a: i64) -> {} iterative = {}
      kernel k(N = 50) {{ out R: i64[3]; for i in 0..3 {{ R[i] = i64(f(N, i - 4)) }} }})",
                                                   type, body));
    EXPECT_EQ(count_of("call", NativeKernel(kernel).assembly()) > 0, calls_remain) << body;
    for (const int64_t depth :
         {1, 2, 10, limits::call_depth - 1, limits::call_depth, limits::call_depth + 1}) {
      const Kernel sized = kernel.with_sizes(std::array{Size{Name("N"), depth}});
      EXPECT_EQ(native_mismatch(sized), "");
      EXPECT_EQ(native_mismatch(without_stages(sized, every_stage)), "");
    }
  }
}

TEST_F(NativeHints, AnEndlessIterativeFunctionNamesItsCallerAndSpendsTheBudget) {
  const Kernel kernel =
      parse_kernel("fn up(n: i64) -> i64 iterative = up(n + 1)\nkernel k() { out R: i64; far: R = up(0) }");
  Arguments arguments = seeded_arguments(kernel, 1);
  EXPECT_THAT(NativeKernel(kernel).run(pointers_to(arguments)).value().message, HasSubstr("far calls up"));
  EXPECT_EQ(NativeKernel(kernel, {.budget = 100}).run(pointers_to(arguments)).value().kind,
            Fault::Kind::Budget);
}

TEST_F(NativeHints, EqualCallsOfAMovableFunctionAreMadeOnce) {
  const auto power = [](std::string_view hints, int64_t exponent) {
    return parse_kernel(fmt::format(R"(
      fn power(b: i64, e: i64) -> i64 {} = e == 0 ? 1 : (e % 2 == 1 ? b : 1) * power(b, e / 2) * power(b, e / 2)
      kernel k() {{ inout R: i64; R = power(R, {}) }})",
                                    hints, exponent));
  };
  for (const std::string_view hints : {"", "movable", "movable iterative"}) {
    EXPECT_EQ(native_mismatch(power(hints, 100)), "");
    const Kernel kernel = power(hints, 1000000);
    Arguments arguments = seeded_arguments(kernel, 1);
    EXPECT_EQ(NativeKernel(kernel, {.budget = 100}).run(pointers_to(arguments)).has_value(), hints.empty());
  }
}

TEST_F(NativeHints, TheSeldomArmComesAfterTheWayOut) {
  for (const auto& [branch, out_of_line] : std::initializer_list<std::pair<const char*, bool>>{
           {"if A[i] > 0.5 { A[i] = sqrt(A[i]) }", false},
           {"if likely A[i] > 0.5 { A[i] = sqrt(A[i]) }", false},
           {"if unlikely A[i] > 0.5 { A[i] = sqrt(A[i]) }", true},
           {"if unlikely A[i] > 0.5 { A[i] = sqrt(A[i]) } else { A[i] = 2.0 }", true},
           {"if likely A[i] < 0.5 { A[i] = 2.0 } else { for j in 0..i { if A[j] > 0.0 { A[j] = sqrt(A[j]) } "
            "} }",
            true}}) {
    const std::string text =
        fmt::format("kernel k() {{ inout A: f32[50]; for i in 0..50 {{ {} }} }}", branch);
    const std::string code = code_of(text);
    EXPECT_EQ(code.find("vsqrtss") > code.find("ret"), out_of_line) << code;
    EXPECT_EQ(native_mismatch(parse_kernel(text)), "");
  }
}

TEST_F(NativeHints, AStageThatIsOffLeavesItsWorkUndone) {
  const auto code_without = [](std::string_view stage) {
    return code_of(fmt::format(R"(fn third(x: i32) -> i32 = x / 3
      kernel k() {} {{ in s: f32; inout A: i32[50]; inout F: f32[50]
        for i in 0..50 {{ let unused = sqrt(F[i]); A[i] = third(A[i]); F[i] += 1.0 / s }} }})",
                               stage.empty() ? "" : fmt::format("without {}", stage)));
  };
  for (const auto& [stage, instruction] : {std::pair{"call_inlining", "call"},
                                           {"dead_value_removal", "vsqrtss"},
                                           {"strength_reduction", "idiv"},
                                           {"invariant_hoisting", "vdivss"}}) {
    EXPECT_THAT(loops_in(code_without("")).at(0), Not(HasSubstr(instruction)));
    EXPECT_THAT(loops_in(code_without(stage)).at(0), HasSubstr(instruction));
  }
}

}  // namespace
}  // namespace nestsmith
