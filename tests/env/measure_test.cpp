#include <gmock/gmock.h>
#include <nestsmith/env/measure.h>
#include <nestsmith/ir/text/parse.h>

namespace nestsmith {
namespace {

using namespace std::chrono_literals;

// A clock that only the work moves, and that takes 30 ns to read.
class TimeCalls : public testing::Test {
 protected:
  TimeCalls() {
    options.clock = [this] { return now += 30ns; };
  }

  std::function<void()> taking(Seconds time) {
    return [this, time] { now += time; };
  }

  Seconds now{0};
  MeasureOptions options;
};

TEST_F(TimeCalls, GivesTheLeastSample) {
  int calls = 0;
  const Timing timing = time_calls([&] { now += ++calls == 7 ? 40ms : 90ms; }, {}, options);
  EXPECT_NEAR(timing.seconds, 0.04, 1e-9);
  EXPECT_EQ(timing.samples, 10);
  EXPECT_EQ(timing.batch, 1);
}

TEST_F(TimeCalls, BatchesTinyRuns) {
  const Timing timing = time_calls(taking(10ns), {}, options);
  EXPECT_NEAR(timing.seconds, 10e-9, 1e-12);
  EXPECT_EQ(timing.batch, 8192);
  EXPECT_GE(now, options.least_time);
}

TEST_F(TimeCalls, CancelsSpeedInterruptsAndOddVariants) {
  for (const double slowdown : {1.0, 1.7}) {
    const Yardstick yardstick{taking(2us * slowdown), 2e-6};
    int calls = 0;
    const auto interrupted = [&](size_t variant) {
      now += (variant == 2   ? 45ns
              : variant == 5 ? 80ns
                             : 50ns) *
                 slowdown +
             (++calls % 500 == 0 ? 20us : 0us);
    };
    const Seconds start = now;
    EXPECT_NEAR(time_against(yardstick, interrupted, {}, options.clock).seconds, 50e-9, 1e-12);
    EXPECT_LT(now - start, 1ms);
  }
}

TEST_F(TimeCalls, SamplesLongRunsOnlyUntilTheBestAgree) {
  const Yardstick yardstick{taking(2us), 2e-6};
  const auto samples_of = [&](std::vector<Seconds> times) {
    size_t next = 0;
    const auto work = [&](size_t) { now += times[std::min(next++, times.size() - 1)]; };
    const Timing timing = time_against(yardstick, work, {}, options.clock);
    EXPECT_NEAR(timing.seconds, times.back().count(), 1e-9);
    return timing.samples;
  };
  EXPECT_EQ(samples_of({5ms}), 3);
  EXPECT_EQ(samples_of({9ms, 7ms, 5ms}), 5);
  EXPECT_EQ(samples_of({1s}), 1);
}

TEST_F(TimeCalls, CountsNeitherThePreparationNorTheClock) {
  EXPECT_NEAR(time_calls(taking(10ns), taking(2us), options).seconds, 10e-9, 1e-12);
  EXPECT_NEAR(time_calls(taking(10ns), taking(20ms), options).seconds, 10e-9, 1e-12);
}

TEST_F(TimeCalls, RunsSlowWorkOnce) {
  const Timing timing = time_calls(taking(60s), {}, options);
  EXPECT_NEAR(timing.seconds, 60, 1e-9);
  EXPECT_EQ(timing.samples, 1);
  EXPECT_LT(now, 61s);
}

class Measure : public testing::Test {
 protected:
  void SetUp() override {
    if (supported_isas().empty()) GTEST_SKIP() << "this processor has no native back end";
  }

  MeasureOptions quickly = {.least_time = 1ms};
};

TEST_F(Measure, StartsEveryRunFromTheSameInputs) {
  const Kernel kernel = parse_kernel("kernel count() { inout n: i32; n += 1 }");
  Arguments arguments = {Tensor(Type::I32, {})};
  arguments[0].view<int32_t>()[0] = 41;
  const Measurement measured = measure(kernel, arguments, {}, quickly);
  EXPECT_GE(measured.run.samples, 10);
  EXPECT_GT(measured.run.seconds, 0);
  EXPECT_GT(measured.compile.seconds, 0);
  EXPECT_EQ(arguments[0].view<int32_t>()[0], 42);
}

TEST_F(Measure, ThrowsAFaultWithItsPlace) {
  const Kernel kernel =
      parse_kernel("kernel over(N = 4) { out y: f32[N]\n for i in 0..N { y[i + 1] = 1.0 } }");
  Arguments arguments = seeded_arguments(kernel, 0);
  EXPECT_THAT([&] { measure(kernel, arguments, {}, quickly); },
              testing::Throws<Error>(testing::Field(&Error::where, testing::Field(&Location::line, 2))));
}

}  // namespace
}  // namespace nestsmith
