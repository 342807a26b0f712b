#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nestsmith/backends/native/native.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/cost/lru_cache.h>
#include <nestsmith/env/cost/workload.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/passes/passes.h>

#include <cmath>
#include <thread>

namespace nestsmith {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// "TYPE: message", or "" if the state is accepted.
std::string verdict_on(const Kernel& start, const Kernel& state, const RunLimits& limits = {}) {
  try {
    Costs(start, limits).check(state);
    return "";
  } catch (const CostError& error) {
    return fmt::format("{}: {}", error.type(), error.what());
  }
}

std::string verdict_on(const Kernel& start, const RunLimits& limits = {}) {
  return verdict_on(start, start, limits);
}

Kernel over_arrays(std::string_view body, int64_t size = 50, std::string_view mark = "") {
  return parse_kernel(
      fmt::format("kernel k(N = {}) {} {{ in x: f32[N]; in n: i32[N]; inout z: f32[N]; out y: f32[N]; {} }}",
                  size, mark, body));
}

bool has_native_code() { return !supported_isas().empty(); }

TEST(StaticCosts, CountNodesWithThoseOfFunctions) {
  const Kernel plain = parse_kernel("kernel k() { in x: f32; out y: f32; y = x * x }");
  const Kernel calling =
      parse_kernel("fn f(a: f32) -> f32 = a * a\nkernel k() { in x: f32; out y: f32; y = f(x) }");
  EXPECT_EQ(ir_instruction_count(plain), 4);
  EXPECT_EQ(ir_instruction_count(calling), 6);
  EXPECT_EQ(Costs(plain).of(Cost::IrInstructionCount, calling), 6);
}

TEST(StaticCosts, GiveTheSizeOfTheAvx2Code) {
  const Kernel kernel = transform(builtin_kernel("gelu").kernel(), "vectorize_inner");
  EXPECT_EQ(object_text_size(kernel), NativeKernel(kernel, {.isa = Isa::Avx2}).code_bytes());
  EXPECT_EQ(Costs(kernel).of(Cost::ObjectTextSize, kernel), object_text_size(kernel));
}

TEST(Runtime, AcceptsWhatStepsAndPassesMake) {
  if (!has_native_code()) GTEST_SKIP() << "the C compiler would take minutes";
  uint64_t seed = 0;
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    const Kernel start = ++seed % 2 == 0 ? builtin.kernel() : builtin.kernel().relaxed();
    EXPECT_EQ(verdict_on(start, unoptimized(start)), "") << builtin.name;
    EXPECT_EQ(verdict_on(start, apply_passes(start, o3_pipeline())), "") << builtin.name;
    EXPECT_EQ(verdict_on(start, randomize(start, seed, 4).kernel()), "") << builtin.name;
  }
  for (seed = 0; seed < 30; ++seed) {
    const Kernel start = generate_kernel(seed);
    EXPECT_EQ(verdict_on(start, randomize(start, seed, 4).kernel()), "") << seed;
  }
}

class WrongStates : public testing::TestWithParam<int64_t> {
 protected:
  static std::string verdict(std::string_view right, std::string_view wrong, std::string_view mark = "") {
    const Kernel start = over_arrays(right, GetParam(), mark);
    EXPECT_EQ(verdict_on(start), "");
    return verdict_on(start, over_arrays(wrong, GetParam(), mark));
  }
};
// One size for the interpreter, and one past it.
INSTANTIATE_TEST_SUITE_P(Runtime, WrongStates, testing::Values(300, 1100000));

TEST_P(WrongStates, AreCaughtThoughARightOneHasJustRun) {
  EXPECT_THAT(verdict("for i in 0..N { y[i] = 0.0 }", "for i in 1..N { y[i] = 0.0 }"),
              testing::MatchesRegex("WrongOutput: y\\[0\\] is .*, and should be 0.0"));
  EXPECT_THAT(verdict("for i in 0..N { z[i] += x[i] }", "for i in 0..N { z[i] += i == 7 ? 0.0 : x[i] }"),
              StartsWith("WrongOutput: z[7] is "));
  EXPECT_THAT(verdict("tmp t: f32[N]; for i in 0..N { t[i] = x[i] }; for j in 0..N { y[j] = t[j] }",
                      "tmp t: f32[N]; for j in 0..N { y[j] = t[j] }; for i in 0..N { t[i] = x[i] }"),
              StartsWith("WrongOutput: y[0] is "));
}

TEST_P(WrongStates, MayReorderRoundingsOnlyIfRelaxed) {
  // No input makes all these quotients exact.
  for (const std::string_view term : {"x[i]", "x[i] / 3.0"}) {
    const auto sum = [&](std::string_view range, std::string_view index) {
      return fmt::format("y[0] = 0.0; for j in {} {{ let i = {}; y[0] += {} }}", range, index, term);
    };
    EXPECT_THAT(verdict(sum("0..N", "j"), sum("0..N", "N - 1 - j")), StartsWith("WrongOutput"));
    EXPECT_EQ(verdict(sum("0..N", "j"), sum("0..N", "N - 1 - j"), "relaxed"), "");
    EXPECT_THAT(verdict(sum("0..N", "j"), sum("1..N", "N - 1 - j"), "relaxed"), StartsWith("WrongOutput"));
  }
}

TEST(Runtime, HasNoEpsilonForRelaxedKernels) {
  const Kernel start = over_arrays("for i in 0..N { y[i] = x[i] / 3.0 }", 50, "relaxed");
  EXPECT_THAT(verdict_on(start, over_arrays("for i in 0..N { y[i] = x[i] / 3.0000002 }", 50, "relaxed")),
              HasSubstr("by more than the order of rounding"));
}

TEST(Runtime, AcceptsAReciprocalBesideAReorderedSum) {
  const Kernel start = over_arrays("y[0] = 0.0; for i in 0..N { y[0] += exp(x[i]) / 0.25 }", 300, "relaxed");
  EXPECT_EQ(verdict_on(start, transform(start, "strength_reduction; vectorize i; contract")), "");
}

TEST(Runtime, AcceptsAnyValueWhereRoundingAloneMakesANan) {
  const Kernel deviation = parse_kernel(R"(kernel k(N = 2000000) relaxed {
    in A: f32[N]; out Y: f32
    tmp s: f32; tmp q: f32
    s = 0.0; q = 0.0
    for i in 0..N { let x = A[i] / 3.0 + 100.0; s += x; q += x * x }
    Y = sqrt(q / f32(N) - s / f32(N) * s / f32(N))
  })");
  EXPECT_EQ(verdict_on(deviation, transform(deviation, "vectorize i")), "");
}

TEST(Runtime, CatchesARelaxedStateThatIsWrongOnlyAtFullSize) {
  const auto kernel = [](std::string_view extra) {
    return over_arrays(fmt::format("for i in 0..N {{ y[i] = x[i] / 3.0 {} }}", extra), 1100000, "relaxed");
  };
  EXPECT_THAT(verdict_on(kernel(""), kernel("+ (i == 999999 ? 0.00001 : 0.0)")),
              HasSubstr("by more than rounding explains"));
}

TEST(Runtime, NeverRewardsAWrongState) {
  const Costs costs(over_arrays("y[0] = x[0]"));
  for (int call = 0; call < 2; ++call)
    EXPECT_THROW(static_cast<void>(costs.of(Cost::Runtime, over_arrays("y[0] = x[1]"))), CostError);
  EXPECT_THROW(static_cast<void>(costs.runtime_samples(over_arrays("y[0] = x[1]"), 1)), CostError);
  EXPECT_THROW(costs.check(over_arrays("y[0] = x[0]", 51)), CostError);
}

TEST(Runtime, RestoresInoutArgumentsBeforeEachRun) {
  const Kernel start = over_arrays("for i in 0..N { z[i] += x[i] }");
  EXPECT_THAT(Costs(start).runtime_samples(start, 3),
              testing::AllOf(testing::SizeIs(3), testing::Each(testing::Gt(0))));
  EXPECT_GT(Costs(start).build_seconds(start), 0);
}

TEST(Runtime, CountsAllNansAsEqual) {
  EXPECT_EQ(
      verdict_on(over_arrays("y[0] = sqrt(-1.0 - abs(x[0]))"), over_arrays("y[0] = -sqrt(-1.0 - abs(x[0]))")),
      "");
}

TEST(Runtime, AvoidsInputsThatGiveNansOrDenormals) {
  for (const auto* body :
       {"for i in 0..N { y[i] = log(x[i]) }", "y[0] = 1.0; for i in 0..N { y[0] *= x[i] }"}) {
    const auto workload = cost::workload_for(over_arrays(body, 200), cost::Purpose::Timing, {});
    Tensor y = workload->outputs[3];
    EXPECT_TRUE(std::ranges::all_of(y.view<float>(), [](float cell) { return std::isnormal(cell); })) << body;
  }
}

TEST(Runtime, GoesThroughCWithoutNativeCode) {
  const RunLimits through_c{.work = 1 << 22, .backend = Backend::C};
  const Kernel start = over_arrays("for i in 0..N { z[i] += x[i] }");
  EXPECT_GT(Costs(start, through_c).of(Cost::Runtime, start), 0);
  EXPECT_THAT(verdict_on(start, over_arrays("z[0] += x[0]"), through_c), StartsWith("WrongOutput"));
  EXPECT_THAT(
      verdict_on(over_arrays("for i in 0..N { for j in 0..N * N * N * N { z[i] += x[i] } }"), through_c),
      StartsWith("TooSlow"));
}

const RunLimits tight_limits{.work = 1 << 22, .bytes = 1 << 24};

TEST(CostLimits, StopStartsAndStatesThatRunTooLong) {
  const Kernel quick = over_arrays("y[0] = 1.0");
  for (const auto* body :
       {"for i in 0..1000000000000 { z[0] += 1.0 }", "for i in 0..100000 { for j in 0..i { z[0] += 1.0 } }",
        "for i in 0..i64(n[0]) * i64(n[0]) + 9000000000000000000 { z[0] += 1.0 }",
        // Few iterations, each of much work.
        "for i in 0..abs(n[0]) + 30000 { z[0] = pow(sin(z[0]), cos(tanh(z[0]))) }"}) {
    EXPECT_THAT(verdict_on(over_arrays(body), tight_limits), StartsWith("TooSlow")) << body;
    EXPECT_THAT(verdict_on(quick, over_arrays(body), tight_limits), StartsWith("TooSlow")) << body;
  }
}

TEST(CostLimits, CountTheWaitForMemory) {
  const auto chase = [](int64_t size) {
    return over_arrays(
        "tmp at: i32; at = 0; for i in 0..4000 { let next = i64(at) % N; at += n[next] + i32(i) }; y[0] = "
        "f32(at)",
        size);
  };
  const RunLimits limits{.work = 200'000};
  EXPECT_EQ(verdict_on(chase(1000), limits), "");
  EXPECT_THAT(verdict_on(chase(300'000), limits), StartsWith("TooSlow"));
}

TEST(CostLimits, StopExponentialRecursion) {
  const auto fibonacci = [](int n) {
    return parse_kernel(
        fmt::format("fn f(n: i64) -> i64 = n < 2 ? n : f(n - 1) + f(n - 2)\n"
                    "kernel k() {{ out y: i64; y = f({}) }}",
                    n));
  };
  EXPECT_EQ(verdict_on(fibonacci(15), tight_limits), "");
  EXPECT_THAT(verdict_on(fibonacci(90), tight_limits), StartsWith("TooSlow"));
  EXPECT_THAT(verdict_on(fibonacci(15), apply_passes(fibonacci(90), o3_pipeline()), tight_limits),
              StartsWith("TooSlow"));
}

TEST(CostLimits, LetRunWhatOnlyMightBeLong) {
  EXPECT_EQ(verdict_on(over_arrays("for i in 0..N { for j in 0..n[i] { z[i] += 1.0 } }"), tight_limits), "");
}

TEST(CostLimits, RefuseTooMuchMemoryOrCode) {
  EXPECT_THAT(verdict_on(over_arrays("y[0] = 1.0", 2000000000)), StartsWith("TooLarge: the arguments take"));
  const Kernel start = over_arrays("y[0] = 1.0");
  EXPECT_THAT(verdict_on(start, over_arrays("tmp t: f32[N, N, N, N, N]; y[0] = 1.0")),
              StartsWith("TooLarge: the temporaries take"));
  EXPECT_THAT(verdict_on(start, over_arrays("tmp t: f32[N * N * N * N, N * N * N * N]; y[0] = 1.0")),
              StartsWith("TooLarge"));
  const Kernel huge = start.with_body(Block(most_compiled_nodes, start->body[0]));
  for (const Cost cost : {Cost::Runtime, Cost::Modelled, Cost::ObjectTextSize})
    EXPECT_THROW(static_cast<void>(Costs(start).of(cost, huge)), CostError);
}

TEST(CostLimits, ReportFaults) {
  const Kernel faulty = over_arrays("for i in 0..N { y[i + 1] = x[i] }");
  EXPECT_THAT(verdict_on(faulty), StartsWith("Fault"));
  EXPECT_THAT(verdict_on(over_arrays("y[0] = 1.0"), faulty), StartsWith("Fault"));
  EXPECT_THAT(
      verdict_on(parse_kernel("fn f(n: i64) -> i64 = f(n + 1) + 1\nkernel k() { out y: i64; y = f(0) }")),
      StartsWith("Fault"));
}

TEST(CostCache, GivesRacingCallersOneValue) {
  const Kernel start = over_arrays("for i in 0..N { z[i] *= x[i] }", 37);
  const Costs costs(start);
  std::array<double, 4> values{};
  {
    std::vector<std::jthread> threads;
    for (double& value : values) threads.emplace_back([&] { value = costs.of(Cost::Runtime, start); });
  }
  EXPECT_THAT(values, testing::Each(costs.of(Cost::Runtime, start)));
}

TEST(CostCache, ForgetsWhatWasUsedLeastRecently) {
  cost::LruCache<int> cache(3);
  for (int key = 0; key < 3; ++key) cache.add(key, 10 * key);
  EXPECT_EQ(cache.add(0, 99), 0);
  cache.add(3, 30, 2);
  EXPECT_EQ(cache.find(1), nullptr);
  EXPECT_EQ(cache.find(2), nullptr);
  EXPECT_THAT(cache.find(0), testing::Pointee(0));
  EXPECT_THAT(cache.find(3), testing::Pointee(30));
}

TEST(Runtime, IsMeasuredInAForkedChild) {
  const Kernel start = over_arrays("for i in 0..N { y[i] = x[i] + 1.0 }");
  const Costs costs(start);
  costs.check(start);
  fuzz::Child child(
      [&](const fuzz::Child::Send& send) { send(costs.of(Cost::Runtime, start, false) > 0 ? "timed" : ""); });
  std::string message;
  while (child.receive([&](std::string_view text) { message = text; })) {
  }
  EXPECT_EQ(message, "timed");
  costs.check(start);
}

}  // namespace
}  // namespace nestsmith
