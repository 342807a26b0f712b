// What the oracle sees: stray writes, unwritten cells, and reordered floats.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nestsmith/fuzz/oracle.h>
#include <nestsmith/ir/text/parse.h>

#include "wrong_steps.h"

namespace nestsmith::fuzz {
namespace {

class GuardedMemory : public testing::Test {
 protected:
  [[nodiscard]] float* cells(size_t argument) { return static_cast<float*>(actual.pointers()[argument]); }
  [[nodiscard]] Difference difference() const { return actual.difference_from(expected).value(); }

  Kernel kernel = parse_kernel("kernel k() { out B: f32[2, 3]; in A: f32[4] }");
  Memory expected{kernel, seeded_arguments(kernel, 1), 1};
  Memory actual = expected;
};

TEST_F(GuardedMemory, NamesAWrongCell) {
  EXPECT_FALSE(actual.difference_from(expected));
  cells(0)[5] = 1.5;
  EXPECT_FALSE(difference().stray);
  EXPECT_EQ(difference().text, "B[1, 2] is 1.5, and should be 0.0");
}

TEST_F(GuardedMemory, SeesWritesOnBothSides) {
  cells(1)[4] = 0;
  EXPECT_TRUE(difference().stray);
  EXPECT_EQ(difference().text, "memory was written 0 bytes past the end of A");
  cells(0)[-2] = 0;
  EXPECT_EQ(difference().text, "memory was written 8 bytes before the start of B");
}

TEST_F(GuardedMemory, ReportsAChangedInputFirst) {
  cells(0)[0] = 1;
  cells(1)[3] = 99;
  EXPECT_TRUE(difference().stray);
  EXPECT_THAT(difference().text, testing::StartsWith("the input A[3] is 99.0"));
}

TEST_F(GuardedMemory, AllNansAreEqualButZerosAreNot) {
  static_cast<float*>(expected.pointers()[0])[0] = NAN;
  cells(0)[0] = -NAN;
  EXPECT_FALSE(actual.difference_from(expected));
  cells(0)[1] = -0.0F;
  EXPECT_TRUE(actual.difference_from(expected));
  EXPECT_FALSE(actual.difference_from(expected, [](const WrongCell& cell) { return cell.index == 1; }));
}

template <class Rule>
Outcome outcome_of(std::string_view header, std::string_view statement) {
  const Kernel kernel = parse_kernel(fmt::format(
      "kernel k() {} {{ in A: f32[200]; inout S: f32; out B: f32[201]; for i in 0..200 {{ {} }} }}", header,
      statement));
  const StepList steps = builtin_steps_and<Rule>();
  const History history = run_script(kernel, {"test", fmt::format("{} i", Rule::name)}, steps).history;
  EXPECT_EQ(history.steps.size(), 1);
  return Oracle(history, Reference::make(kernel, InputRecipe{1}, Engine::Interpreter).value(), std::nullopt)
      .screen();
}

TEST(Oracle, SeesAZeroWrittenToACellThatShouldBeLeftAlone) {
  EXPECT_EQ(outcome_of<RunPastTheEnd>("", "B[i] = 0.0"), Outcome::Failed);
}

TEST(Oracle, JudgesReorderedFloatsThatRound) {
  EXPECT_EQ(outcome_of<Reverse>("relaxed", "S += exp(A[i])"), Outcome::Passed);
  EXPECT_EQ(outcome_of<Reverse>("", "S += exp(A[i])"), Outcome::Failed);
}

TEST(Oracle, JudgesStepsThatAddMuchWork) {
  if (supported_isas().empty()) GTEST_SKIP() << "this processor runs no native code";
  const auto counting_to = [](int64_t trips, int64_t last) {
    return parse_kernel(
        fmt::format("kernel k() {{ out S: i64; for i in 0..{0} {{ S = i + {1} - {0} }} }}", trips, last));
  };
  const Kernel start = counting_to(1, 7);
  const Reference reference = Reference::make(start, InputRecipe{1}, Engine::Interpreter).value();
  const auto outcome = [&](const Kernel& result) {
    const History history{start, {{result, "by hand"}}};
    return Oracle(history, reference, supported_isas().front()).screen();
  };
  EXPECT_EQ(outcome(counting_to(40000000, 7)), Outcome::Passed);
  EXPECT_EQ(outcome(counting_to(2000000, 8)), Outcome::Failed);
}

TEST(Oracle, AllowsNoEpsilon) {
  EXPECT_EQ(outcome_of<DropLast>("relaxed", "S += i < 199 ? exp(A[i]) : 0.00004"), Outcome::Failed);
}

}  // namespace
}  // namespace nestsmith::fuzz
