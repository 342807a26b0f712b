#include <gmock/gmock.h>
#include <nestsmith/ir/run/inputs.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/run/outputs.h>
#include <nestsmith/ir/text/parse.h>

#include "support/marks.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;

Kernel kernel_of(const std::string& body, const std::string& functions = "") {
  return parse_kernel(functions + "\nkernel k(N = 4) {\n" + body + "\n}");
}

// The outputs as JSON, or the fault's message.
std::string outcome(const Kernel& kernel, const std::string& inputs = "{}",
                    const InterpretOptions& options = {}) {
  Arguments arguments = seeded_arguments(kernel, 1);
  read_inputs(kernel, {&inputs, 1}, arguments);
  const auto fault = interpret(kernel, pointers_to(arguments), options);
  return fault ? fault->message : outputs_json(kernel, arguments);
}

std::string outcome(const std::string& body, const std::string& inputs = "{}") {
  return outcome(kernel_of(body), inputs);
}

std::string marked_outcome(const std::string& body, Marks marks, const std::string& inputs = "{}") {
  return outcome(with_forced_marks(kernel_of(body), "i", marks), inputs);
}

TEST(Interpreter, ChecksEachDimensionOnItsOwn) {
  const Kernel kernel = kernel_of("out A: i32[N, N]\nfor i in 0..2 { for j in 0..N { A[i, j + 1] = 1 } }");
  Arguments arguments = seeded_arguments(kernel, 1);
  const auto fault = interpret(kernel, pointers_to(arguments));
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->kind, Fault::Kind::OutOfBounds);
  EXPECT_EQ(fault->where.line, 4);
  EXPECT_EQ(fault->message,
            "s0 writes A[i, j + 1] at (i=0, j=3): A[0, 4] is out of bounds, as A has the extents [4, 4]");
}

TEST(Interpreter, EvaluatesOnlyTheOperandsThatItNeeds) {
  const std::string body = R"(in A: i32[N]; out B: i32[N]
    for i in 0..N { B[i] = i > 0 && A[i - 1] > 1 || i == N - 1 || A[i + 1] < 0 ? 1 : (i < 1 ? 7 : A[i - 1]) })";
  for (const int lanes : {0, 2, 8}) {
    EXPECT_EQ(marked_outcome(body, {.vector = lanes}, R"({"A": [1, 2, 0, 0]})"), R"({"B": [7, 1, 1, 1]})");
  }
}

TEST(Interpreter, ReadsBoundsOnce) {
  EXPECT_EQ(outcome("inout n: i64; for i in 0..n { let x = n; n = x + 1 }", R"({"n": 3})"), R"({"n": [6]})");
}

TEST(Interpreter, ReportsTheUseOfAnUnwrittenCell) {
  EXPECT_THAT(outcome("out A: i32[N]; A[1] += 1"), HasSubstr("A[1] is unwritten"));
  EXPECT_THAT(outcome("out y: i32; tmp t: i32; let x = t; y = 0"),
              HasSubstr("let x reads t: t is unwritten"));
}

TEST(Interpreter, ATemporaryIsFreshInEveryIteration) {
  // The marks that tell instances apart wrap around after some 250 iterations.
  for (int last = 1; last < 600; ++last) {
    const std::string body =
        "out y: i32; for i in 0..600 { tmp t: i32; if i == 0 { t = 1 }\nif i == " + std::to_string(last) +
        " { y = t + 1 } }";
    ASSERT_THAT(outcome(body), HasSubstr("t is unwritten")) << last;
  }
}

TEST(Interpreter, APlainCopyCarriesAnUnwrittenCellAlong) {
  EXPECT_EQ(outcome("out A: i32[2]; tmp T: i32[2]; for i in 0..2 { T[i] = A[i] }\nT[0] = 1; for j in 0..2 { "
                    "A[j] = T[j] }",
                    R"({"A": [8, 9]})"),
            R"({"A": [1, 9]})");
  EXPECT_THAT(outcome("inout y: i32; tmp t: i32; y = t; y += 1"), HasSubstr("y is unwritten"));
  const Kernel leaks = kernel_of("out A: i32[2, 3]; tmp t: i32; A[1, 2] = t");
  EXPECT_THAT(outcome(leaks), HasSubstr(R"({"A": )"));
  EXPECT_THAT(outcome(leaks, "{}", {.require_specified_outputs = true}),
              HasSubstr("A[1, 2] is a copy of an unwritten"));
}

TEST(Interpreter, ReportsOverflowInSubscriptsBoundsAndGuards) {
  for (const char* use : {"A[(i * 0x4000000000000000) % 4] = 0", "if i * 0x4000000000000000 > 1 { A[0] = 0 }",
                          "for j in 0..min(i * 0x4000000000000000, 1) { A[0] = 0 }",
                          "if (i + 0x7ffffffe) * (i + 0xfffffffe) > 1 { A[0] = 0 }"}) {
    EXPECT_THAT(outcome("out A: i64[N]; for i in 0..N { " + std::string(use) + " }"),
                HasSubstr("overflows i64"))
        << use;
  }
}

TEST(Interpreter, OtherArithmeticWraps) {
  EXPECT_EQ(outcome("out y: i64; y = N * 0x4000000000000000 + 5"), R"({"y": [5]})");
  EXPECT_EQ(outcome("in x: i64; out A: i32[1]; A[x * 0x4000000000000000] = 1", R"({"x": 4})"),
            R"({"A": [1]})");
  // Only the exact sum has to fit.
  EXPECT_EQ(
      outcome("out A: i32[1]; for i in N..N + 1 { A[i * 0x4000000000000000 - N * 0x4000000000000000] = 1 }"),
      R"({"A": [1]})");
}

TEST(Interpreter, LanesReadBeforeAnyOfThemStores) {
  const std::string body = "inout A: i32[6]; for i in 0..5 { A[i + 1] = A[i] }";
  const std::string inputs = R"({"A": [1, 2, 3, 4, 5, 6]})";
  EXPECT_EQ(marked_outcome(body, {}, inputs), R"({"A": [1, 1, 1, 1, 1, 1]})");
  EXPECT_EQ(marked_outcome(body, {.vector = 2}, inputs), R"({"A": [1, 1, 2, 2, 4, 4]})");
  EXPECT_EQ(marked_outcome(body, {.vector = 64}, inputs), R"({"A": [1, 1, 2, 3, 4, 5]})");
}

TEST(Interpreter, LanesStoreInOrder) {
  EXPECT_EQ(
      marked_outcome("out y: i64; out z: i64; y = 0; for i in 0..130 { y += i; z = i }", {.vector = 64}),
      R"({"y": [8385], "z": [129]})");
}

TEST(Interpreter, InnerLoopsAdvanceTogetherWithTheirOwnTemporaries) {
  EXPECT_EQ(marked_outcome(R"(out A: i64[N]; out last: i64
    for i in 0..N { tmp t: i64; t = 0; for j in i..N { t += j; last = 10 * i + j }
      if i % 2 == 0 { A[i] = t } else { A[i] = -t } })",
                           {.vector = 4}),
            R"({"A": [6, -6, 5, -3], "last": [3]})");
}

TEST(Interpreter, AFaultNamesItsLane) {
  EXPECT_THAT(marked_outcome("out A: i32[N]; for i in 0..8 { A[i] = 0 }", {.vector = 8}),
              HasSubstr("at (i=4): A[4]"));
}

TEST(Interpreter, FindsEachKindOfRace) {
  for (const char* store :
       {"A[i + 1] = A[i]", "A[i] = A[i + 1]", "A[0] = 1", "A[0] += 1", "A[N - i] = A[1]"}) {
    const std::string body = "inout A: i32[N + 1]; for i in 0..N { " + std::string(store) + " }";
    for (const Marks marks :
         {Marks{.parallel = true}, Marks{.independent = true}, Marks{.vector = 4, .parallel = true}}) {
      EXPECT_THAT(marked_outcome(body, marks), HasSubstr("a race")) << store;
    }
  }
}

TEST(Interpreter, BlamesTheLoopThatCarriesTheRace) {
  const auto nested = [](const std::string& store) {
    const Kernel kernel =
        kernel_of("inout A: i32[N, N]; for i in 0..N { for j in 0..N { tmp t: i32; t = 1; " + store + " } }");
    return outcome(
        with_forced_marks(with_forced_marks(kernel, "i", {.parallel = true}), "j", {.parallel = true}));
  };
  EXPECT_THAT(nested("A[0, j] = t"), HasSubstr("parallel loop i wrote A[0, 0]"));
  EXPECT_THAT(nested("A[i, 0] = t"), HasSubstr("parallel loop j wrote A[0, 0]"));
  EXPECT_THAT(nested("A[i, j] += t"), HasSubstr(R"({"A": )"));
}

TEST(Interpreter, RunsOfAParallelLoopDoNotRaceWithEachOther) {
  EXPECT_EQ(marked_outcome("inout A: i32[2]; for t in 0..3 { for i in 0..2 { A[(i + t) % 2] += 1 } }",
                           {.parallel = true}, R"({"A": [0, 0]})"),
            R"({"A": [3, 3]})");
}

TEST(Interpreter, RecursesUpToTheLimit) {
  const Kernel kernel =
      kernel_of("in n: i64; out y: i64; y = sum(n)", "fn sum(n: i64) -> i64 = n <= 1 ? 1 : sum(n - 1) + n");
  EXPECT_EQ(outcome(kernel, R"({"n": 20000})"), R"({"y": [200010000]})");
  EXPECT_THAT(outcome(kernel, R"({"n": 20001})"), HasSubstr("call depth limit of 20000"));
}

TEST(Interpreter, EachLaneMakesItsOwnCall) {
  const Kernel kernel = kernel_of("out A: i64[N]; for i in 0..N { A[i] = gcd(12, i + 6) + fib(i + 5) }",
                                  "fn gcd(a: i64, b: i64) -> i64 = b == 0 ? a : gcd(b, a % b)\n"
                                  "fn fib(n: i64) -> i64 = n < 2 ? n : fib(n - 1) + fib(n - 2)");
  EXPECT_EQ(outcome(with_forced_marks(kernel, "i", {.vector = 4})), R"({"A": [11, 9, 17, 24]})");
}

TEST(Interpreter, StopsAtItsBudget) {
  const Kernel kernel = kernel_of("out y: i64; for i in 0..100 { y = i }");
  EXPECT_EQ(outcome(kernel, "{}", {.budget = 100}), R"({"y": [99]})");
  EXPECT_THAT(outcome(kernel, "{}", {.budget = 99}), HasSubstr("budget of 99"));
}

}  // namespace
}  // namespace nestsmith
