// The schedules that the search draws. Nothing here is timed.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/tune/schedule.h>
#include <nestsmith/tune/shorten.h>

#include "support/native.h"

namespace nestsmith::tuning {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string first_script(const Kernel& kernel, const Machine& machine = {}) {
  Choices choices;
  StepMemo memo;
  return schedule(kernel, choices, machine, memo).script();
}

Kernel at_real_sizes(std::string_view name) {
  const BuiltinKernel& builtin = builtin_kernel(name);
  return builtin.kernel().with_sizes(builtin.real_sizes());
}

// Each replays from its text, and as native code leaves what the interpreter does from the start.
void expect_right_schedules(const Kernel& start, int count, Random& random) {
  const Arguments inputs = seeded_arguments(start, 1);
  Arguments expected = inputs;
  if (interpret(start, pointers_to(expected))) return;
  StepMemo memo;
  Choices choices;
  for (int drawn = 0; drawn < count; ++drawn, choices = choices.mutated(random, 2)) {
    const History history = schedule(start, choices, {.threads = 1 + drawn % 2}, memo);
    ASSERT_EQ(transform(start, history.script()), history.kernel()) << history.script();
    Arguments outputs = inputs;
    ASSERT_FALSE(interpret(history.kernel(), pointers_to(outputs))) << history.script();
    for (size_t i = 0; i < outputs.size(); ++i) {
      ASSERT_FALSE(
          first_difference(outputs[i].type(), outputs[i].data(), expected[i].data(), outputs[i].cells()))
          << to_string(start) << history.script();
    }
    ASSERT_EQ(native_mismatch(history.kernel(), inputs), "") << history.script();
  }
}

TEST(Schedule, KeepsTheOutputsOfEveryBuiltinKernel) {
  Random random(1);
  for (const BuiltinKernel& builtin : builtin_kernels()) expect_right_schedules(builtin.kernel(), 4, random);
}

TEST(Schedule, KeepsTheOutputsOfGeneratedKernels) {
  Random random(2);
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    if (const Kernel kernel = generate_kernel(seed); !kernel->relaxed)
      expect_right_schedules(kernel, 3, random);
  }
}

TEST(Schedule, StartsAMatrixProductWithAPackedRegisterTile) {
  EXPECT_THAT(
      first_script(at_real_sizes("matmul").relaxed()),
      AllOf(HasSubstr("cache B at"), HasSubstr("unroll_jam i by 6"), HasSubstr("vectorize_outer j by 16"),
            HasSubstr("contract"), Not(HasSubstr("parallelize"))));
  EXPECT_THAT(first_script(at_real_sizes("matmul"), {.threads = 2}),
              AllOf(HasSubstr("parallelize"), Not(HasSubstr("contract"))));
}

TEST(Schedule, GoesByAccessesAndNotByNames) {
  const Kernel kernel =
      parse_kernel(R"(kernel blur() { in P: f64[300, 200]; in Q: f64[200, 100]; inout R: f64[300, 100]
    for a in 0..100 { for b in 0..300 { for c in 0..200 { R[b, a] -= P[b, c] * Q[c, a] } } } })");
  EXPECT_THAT(first_script(kernel),
              AllOf(HasSubstr("unroll_jam b by 6"), HasSubstr("vectorize_outer a by 8")));
}

TEST(Schedule, SlidesAWindowAndCutsClampedEdges) {
  EXPECT_THAT(first_script(at_real_sizes("blur")),
              AllOf(HasSubstr("fuse ry y"), HasSubstr("compress_all"), HasSubstr("optimize_conditionals")));
}

TEST(Schedule, TransposesAnOperandThatLiesAcrossTheLanes) {
  EXPECT_THAT(first_script(at_real_sizes("gemm")), HasSubstr("transpose B_pack to 1 0"));
}

TEST(Schedule, CopesWithAGuardedSumBesideAnotherLoop) {
  const Kernel kernel =
      parse_kernel(R"(kernel k(N = 40) { in c: i32; in x: f32[N, N]; inout o: f32[N]; out y: f32[N, N]
    for i in 0..N {
      if c > -1000 { for k in 0..N { o[i] += x[i, k] * x[i, k] } }
      for j in 0..N { y[i, j] = x[i, j] } } })");
  Random random(3);
  expect_right_schedules(kernel, 10, random);
}

TEST(Schedule, RunsInterleavedChannelsAsOneRow) {
  const Kernel kernel = parse_kernel(R"(kernel k(N = 100) { in A: u8[2, N + 1, 3]; out B: u8[2, N, 3]
    for y in 0..2 { for x in 0..N { for c in 0..3 { B[y, x, c] = max(A[y, x, c], A[y, x + 1, c]) } } } })");
  const Kernel tuned = transform(kernel, first_script(kernel));
  EXPECT_THAT(NativeKernel(tuned, {.isa = Isa::Avx2}).assembly(), HasSubstr("vpmaxub"));
  Random random(4);
  expect_right_schedules(kernel, 10, random);
}

TEST(Choices, KeepsOtherDecisionsWhenOneChanges) {
  const auto decide = [](Choices& choices) {
    const int64_t first = choices.pick("first", {{1}, {2, 0.5}});
    return std::pair(first, choices.pick("second", {{10}, {20, 0.5}}));
  };
  Random random(1);
  Choices parent;
  EXPECT_EQ(decide(parent), std::pair(1L, 10L));
  Choices child = parent.mutated(random, 1);
  const auto changed = decide(child);
  EXPECT_THAT(changed, testing::AnyOf(std::pair(2L, 10L), std::pair(1L, 20L)));
  Choices same = child.repeated();
  EXPECT_EQ(decide(same), changed);
}

TEST(Shorten, DropsDetoursAndStepsThatDoNotMatter) {
  const Kernel start = builtin_kernel("transpose").kernel();
  const Source script{"steps",
                      "interchange i j; interchange j i; split i by 4; unroll i_i by 2; vectorize j"};
  StepMemo memo;
  const auto is_vectorized = [](const Kernel& shorter, const Kernel&) {
    return to_string(shorter).contains("vector");
  };
  EXPECT_EQ(shortened(run_script(start, script).history, memo, is_vectorized).script(),
            "vectorize j by 16\n");
}

}  // namespace
}  // namespace nestsmith::tuning
