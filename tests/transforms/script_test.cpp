#include <gmock/gmock.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Kernel& square() {
  static const Kernel kernel = parse_kernel(
      "kernel k(N = 9) { inout A: i32[N, N]; for tail in 0..N { for by in 0..N { A[tail, by] += 1 } } }");
  return kernel;
}

std::string recorded(const std::string& script) {
  try {
    const ScriptResult result = run_script(square(), {"s", script});
    return result.refusal ? result.message : result.history.script();
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Script, IsRecordedWithEveryNameSpelledOut) {
  EXPECT_EQ(recorded("\xEF\xBB\xBF# caf\xC3\xA9\r\n\ttile tail by by 2 4 tail mask;; vectorize by_i"),
            "tile tail by by 2 4 into tail_o by_o tail_i by_i tail mask\nvectorize by_i by 16\n");
}

TEST(Script, AStarMeansALoopAndItsCopies) {
  EXPECT_EQ(recorded("unroll tail by 2; split by* by 4 into o i; vectorize i_2* by 4"),
            "unroll tail by 2\n"
            "split by by 4 into o i tail cut\n"
            "split by_2 by 4 into o_2 i_3 tail cut\n"
            "split by_3 by 4 into o_3 i_4 tail cut\n"
            "vectorize i_2 by 4\n");
  EXPECT_EQ(recorded("split tail by 2 into o i; reorder by* i*"),
            "split tail by 2 into o i tail cut\nreorder by i\nreorder by_2 i_2\n");
  EXPECT_EQ(recorded("specialize; unroll tail; fuse by*"),
            "specialize\nunroll tail\nfuse by by_2 by_3 by_4 by_5 by_6 by_7 by_8 by_9\n");
}

TEST(Script, AWholeKernelStepMayHaveNoEffect) {
  const ScriptResult result = run_script(square(), {"s", "\nsimplify"});
  EXPECT_THAT(result.notes, ElementsAre("s:2: simplify had no effect"));
  EXPECT_TRUE(result.history.steps.empty());
}

TEST(Script, MistakesAreLocated) {
  EXPECT_THAT(recorded("simplify\nspilt by by 2"),
              HasSubstr("s:2:1: error: expected a step, found 'spilt'; did you mean 'split'?"));
  EXPECT_THAT(recorded("split by 2"),
              HasSubstr("s:1:10: error: expected 'by', found '2' (usage: split L by N"));
  EXPECT_THAT(recorded("split by by 0"), HasSubstr("s:1:13: error: this number must be from 1"));
  EXPECT_THAT(recorded("split by by 2 tail maks"), HasSubstr("did you mean 'mask'?"));
  EXPECT_THAT(recorded("vectorize by by 3"), HasSubstr("power of two"));
}

TEST(Script, UnsuitableTargetsAreRefused) {
  EXPECT_THAT(
      recorded("unroll tial"),
      HasSubstr("s:1: cannot unroll tial: unsupported\n  there is no loop 'tial'; did you mean 'tail'?"));
  EXPECT_THAT(recorded("split by by 2 into A x"), HasSubstr("already has a A"));
  EXPECT_THAT(recorded("vectorize by; vectorize by"), HasSubstr("would stay as it is"));
  EXPECT_THAT(recorded("unroll by by 2147483647"), HasSubstr("limit of 2000000 nodes"));
}

}  // namespace
}  // namespace nestsmith
