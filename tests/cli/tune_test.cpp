// `tune`. No test rests on how long anything takes.

#include "shell.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;

using Tune = Shell;

TEST_F(Tune, WritesAScriptThatKeepsTheOutputs) {
  const std::string kernel = "matmul --size M=30 --size N=40 --size K=20";
  const auto result =
      json_of("nestsmith tune " + kernel + " --trials 4 --time 10m --threads 2 -o fast.steps");
  EXPECT_EQ(result.at("trials"), 4);
  EXPECT_LE(result.at("seconds"), result.at("baseline_seconds"));
  EXPECT_EQ(result.at("steps"), read("fast.steps"));
  EXPECT_EQ(json_of("nestsmith run " + kernel + " --steps fast.steps --backend native").at("outputs"),
            json_of("nestsmith run " + kernel).at("outputs"));
}

TEST_F(Tune, StartsItsScriptWithTheStepsThatWereGiven) {
  EXPECT_THAT(output_of("nestsmith tune axpy --trials 2 -e 'rename i cell'"),
              testing::StartsWith("rename i cell\n"));
}

TEST_F(Tune, EndsOnceThereIsNothingLeftToTry) {
  write("one.nest", "kernel one() { in a: i32; out b: i32; b = a + 1 }");
  const Outcome outcome = run("nestsmith tune one.nest --time 10h");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("nothing beat"));
}

TEST_F(Tune, GivesItsBestSoFarAtCtrlC) {
  const Outcome outcome =
      run("nestsmith tune attention --time 10h --json 2> log & "
          "while ! grep -q trial log; do sleep 0.1; done; kill -TERM $!; wait $!");
  ASSERT_EQ(outcome.code, 0) << outcome;
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_LE(result.at("seconds"), result.at("baseline_seconds"));
}

TEST_F(Tune, NamesAFaultInTheKernel) {
  write("past.nest", "kernel past(N = 8) { inout A: i32[N]\n for i in 0..N { A[i + 1] = 0 } }");
  EXPECT_THAT(run("nestsmith tune past.nest"), fails_with(2, "past.nest:2"));
  EXPECT_THAT(run("nestsmith tune axpy --time 0"), fails_with(2, "--time"));
}

TEST_F(Tune, OverwritesNeitherTheKernelNorAnotherOutput) {
  write("k.nest", output_of("nestsmith show axpy"));
  for (const std::string option : {"-o", "--log", "--report"})
    EXPECT_THAT(run("nestsmith tune k.nest " + option + " k.nest"), fails_with(2, "will not overwrite"));
  EXPECT_THAT(run("nestsmith tune k.nest -o out --log out"), fails_with(2, "two outputs"));
}

TEST_F(Tune, StillPrintsTheScriptIfTheFileCannotBeWritten) {
  const Outcome outcome = run("nestsmith tune axpy --trials 1 -e 'rename i cell' -o absent/fast.steps");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.out, HasSubstr("rename i cell"));
  EXPECT_THAT(outcome.err, HasSubstr("absent/fast.steps"));
}

}  // namespace
}  // namespace nestsmith
