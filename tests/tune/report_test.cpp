// What the report rests on. No test depends on how long anything takes.

#include <gmock/gmock.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/tune/report/roofline.h>
#include <nestsmith/tune/report/step_times.h>

namespace nestsmith::tuning {
namespace {

TEST(TuningReport, CountsOperationsOnDataAndTheArgumentsTraffic) {
  const KernelDemand demand = kernel_demand(parse_kernel(R"(fn square(x: f64) -> f64 = x * x
    kernel k(N = 100) { in A: f64[N, N]; inout y: f64[N]
      for i in 0..N { for j in 0..i + 1 { y[i] += fma(square(A[i, i - j]), 2.0, 1.0) } } })"));
  EXPECT_EQ(demand.type, Type::F64);
  EXPECT_NEAR(demand.operations, 4 * 5050, 200);
  EXPECT_EQ(demand.bytes, 8 * (100 * 100 + 2 * 100));
}

TEST(TuningReport, CutsShortAStateThatHasNoTimeLeft) {
  const Kernel start = parse_kernel(
      "kernel k(N = 3000) { inout A: i32[N]; for t in 0..N { for i in 0..N { A[i] = A[i] * 3 + 1 } } }");
  const History history = run_script(start, {"script", "reorder i t; reorder t i"}).history;
  const std::vector<StepTime> times = step_times(history, 1, 0);
  EXPECT_THAT(times, testing::ElementsAre(testing::Field(&StepTime::is_cut_short, false),
                                          testing::Field(&StepTime::is_cut_short, true),
                                          testing::Field(&StepTime::is_cut_short, false)));
}

}  // namespace
}  // namespace nestsmith::tuning
