// `run` and `bench`.

#include <fmt/core.h>
#include <nestsmith/backends/native/isa.h>
#include <nestsmith/kernels/builtin.h>

#include "shell.h"

namespace nestsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Running = Shell;
using Bench = Shell;

TEST_F(Running, GivesTheSameRightAnswerOnEachBackEnd) {
  write("in.json", R"({"A": [[1, 2], [3, 4]], "B": [5, 6, 7, 8]})");
  for (const std::string backend : {"reference", "native", "c"}) {
    EXPECT_EQ(json_of("nestsmith run matmul --size M=2 --size N=2 --size K=2 --inputs in.json --backend " +
                      backend),
              json::parse(R"({"outputs": {"C": [19, 22, 43, 50]}})"));
  }
}

TEST_F(Running, PrintsRowsAndScalars) {
  write("k.nest", "kernel k() { out y: u8[2, 2]; out s: f32; y[1, 0] = 200; s = 0.1 }");
  EXPECT_EQ(output_of("nestsmith run k.nest"), "y: u8[2, 2]\n  0 0\n  200 0\ns: f32 = 0.1\n");
}

TEST_F(Running, SpellsFloatsThatJsonLacks) {
  write("k.nest", "kernel k() { inout x: f64[4]; for i in 0..4 { x[i] = -x[i] } }");
  EXPECT_EQ(json_of(R"(nestsmith run k.nest --inputs '{"x": ["nan", "inf", "-inf", 0.1]}')")["outputs"]["x"],
            json::array({"nan", "-inf", "inf", -0.1}));
}

TEST_F(Running, TheSeedDecidesTheInputs) {
  const std::string first = output_of("nestsmith run gemv --seed 5");
  EXPECT_EQ(output_of("nestsmith run gemv --seed 5"), first);
  EXPECT_NE(output_of("nestsmith run gemv --seed 6"), first);
  EXPECT_THAT(run("nestsmith run gemv --seed -1"), fails_with(2, "--seed: expected a whole number"));
}

TEST_F(Running, NamesTheInputThatIsWrong) {
  EXPECT_THAT(run(R"(nestsmith run axpy --inputs '{"x": [1, 2]}')"), fails_with(2, "f32[83]"));
  EXPECT_THAT(run(R"(nestsmith run gemm --inputs '{"alpa": 1}')"), fails_with(2, "did you mean 'alpha'?"));
}

TEST_F(Running, AnInstructionSetNeedsNativeCode) {
  EXPECT_THAT(run("nestsmith run axpy --isa avx2"), fails_with(2, "--isa needs --backend native"));
}

TEST_F(Running, EveryBuiltInKernelKeepsItsOutputsAsTransformedNativeCode) {
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    const std::string command = fmt::format("nestsmith run {}", builtin.name);
    const std::string expected = output_of(command);
    for (const Isa isa : supported_isas()) {
      EXPECT_EQ(
          output_of(fmt::format("{} --random-steps 3 --backend native --isa {}", command, name_of(isa))),
          expected)
          << command;
    }
  }
}

TEST_F(Running, EveryBenchmarkScheduleAppliesAndKeepsTheOutputs) {
  for (const auto& script : std::filesystem::directory_iterator("bench/schedules")) {
    const std::string command = "nestsmith run " + script.path().stem().string();
    write("k.steps", Source::read(script.path()).text);
    EXPECT_EQ(output_of(command + " --steps k.steps --backend native"), output_of(command)) << command;
  }
}

TEST_F(Bench, TimesABuiltInKernelAtItsRealSizes) {
  if (supported_isas().empty()) GTEST_SKIP() << "this processor has no native back end";
  const json result = json_of("nestsmith bench axpy -e 'vectorize i' --time 10ms --threads 1");
  EXPECT_EQ(result["sizes"]["N"], 2048);
  EXPECT_GT(result["seconds"], 0);
  EXPECT_GT(result["compile_seconds"], 0);
  EXPECT_TRUE(result["spill_score"].is_number());
  EXPECT_THAT(output_of("nestsmith bench axpy --sizes small --time 10ms"), HasSubstr("axpy(N = 83) on "));
}

TEST_F(Bench, RefusesBadLimits) {
  for (const std::string time : {"0", "-1s", "nan", "inf", "5 days", "s"}) {
    EXPECT_THAT(run("nestsmith bench axpy --time='" + time + "'"),
                fails_with(2, "expected a time above zero"));
  }
  EXPECT_THAT(run("nestsmith bench axpy --threads 0"),
              fails_with(2, "--threads: expected a whole number from 1"));
}

}  // namespace
}  // namespace nestsmith
