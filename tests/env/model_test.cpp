#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/cost/model/model.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/builder.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/passes/passes.h>

#include <cmath>

namespace nestsmith {
namespace {

Kernel modelled_nest(std::string_view body, int64_t size = 1000, std::string_view functions = "") {
  return parse_kernel(fmt::format(
      "{}\nkernel k(N = {}) {{ in x: f32[N]; in n: u8[N]; inout z: f32[N]; inout c: i32[N]; {} }}", functions,
      size, body));
}

double cycles_of_nest(std::string_view body, int64_t size = 1000) {
  return modelled_cost(modelled_nest(body, size));
}

// Of the block that runs most often in that function, or in the last.
double most_runs(const Kernel& kernel, bool in_callee = false) {
  const auto code = native::lower_and_allocate(kernel, {.isa = Isa::Avx2});
  const cost::Flow flow = cost::flow_of(kernel, code.program);
  return std::ranges::max(in_callee ? flow.functions.back() : flow.functions.front(), {},
                          &cost::BlockFlow::runs)
      .runs;
}

TEST(ModelledFlow, CountsTheIterationsOfEveryKindOfLoop) {
  EXPECT_EQ(most_runs(modelled_nest("for i in 0..N { for j in 0..7 { z[i] += x[j] } }")), 7000);
  EXPECT_NEAR(most_runs(modelled_nest("for i in 0..N { for j in 0..i { z[i] += x[j] } }")), 499500, 2000);
  EXPECT_NEAR(most_runs(modelled_nest("for i in 0..N { for j in 0..n[i] { z[i] += 1.0 } }")), 127500, 15000);
  EXPECT_NEAR(most_runs(modelled_nest("for i in 0..N { if i == 0 { for j in 0..50000 { z[0] += 1.0 } } }")),
              50000, 1);
  const Kernel tiled =
      transform(modelled_nest("for i in 0..N { z[i] += x[i] }", 100), "split i by 64 tail bound");
  EXPECT_NEAR(most_runs(tiled), 100, 1e-6);
  EXPECT_NEAR(most_runs(transform(tiled, "vectorize i_i")), 12, 1e-6);
}

TEST(ModelledFlow, CountsCallsAndTheTurnsThatReplaceThem) {
  const std::string_view fibonacci = "fn f(k: i32) -> i32 = k < 2 ? k : f(k - 1) + f(k - 2)";
  EXPECT_NEAR(most_runs(modelled_nest("c[0] = f(40)", 1, fibonacci), true), 331160281, 100);
  const Kernel counting =
      modelled_nest("c[0] = f(300, 0)", 1, "fn f(k: i32, s: i32) -> i32 = k == 0 ? s : f(k - 1, s ^ k)");
  EXPECT_NEAR(most_runs(counting, true), 301, 1e-6);
  EXPECT_NEAR(most_runs(transform(counting, "tail_call_optimization")), 300, 1e-6);
}

TEST(ModelledCost, SeesChainsThroughRegistersAndMemory) {
  const double free = cycles_of_nest("for i in 2..N { z[i] = x[i - 2] / x[i] }");
  EXPECT_GT(cycles_of_nest("for i in 2..N { z[0] = z[0] / x[i] }"), 2 * free);
  EXPECT_GT(modelled_cost(unoptimized(modelled_nest("for i in 2..N { z[i] = z[i - 1] / x[i] }"))),
            2 * modelled_cost(unoptimized(modelled_nest("for i in 2..N { z[i] = x[i - 1] / x[i] }"))));
}

TEST(ModelledCost, SeesStridesOnlyOnceTheDataOutgrowsTheCache) {
  const auto slowdown = [](int size) {
    const Kernel rows = parse_kernel(fmt::format(
        "kernel k(N = {}) {{ inout a: f32[N, N]; for i in 0..N {{ for j in 0..N {{ a[i, j] += 1.0 }} }} }}",
        size));
    return modelled_cost(transform(rows, "reorder j i")) / modelled_cost(rows);
  };
  EXPECT_LT(slowdown(32), 1.3);
  EXPECT_GT(slowdown(2048), 3);
}

TEST(ModelledCost, ChargesForBranchesThatCannotBeForeseen) {
  const auto cycles = [](std::string_view condition) {
    return cycles_of_nest(fmt::format("for i in 0..N {{ if {} {{ c[i] = 1 }} }}", condition), 100000);
  };
  EXPECT_GT(cycles("x[i] > 0.0"), 2 * cycles("x[i] > -0.999"));
  EXPECT_GT(cycles("x[i] > 0.0"), 2 * cycles("i % 2 == 0"));
}

TEST(ModelledCost, SeesEveryStage) {
  std::vector<Kernel> kernels = {modelled_nest("for i in 0..N { let unused = exp(x[i]); z[i] = 0.0 }")};
  std::ranges::transform(builtin_kernels(), std::back_inserter(kernels), &BuiltinKernel::kernel);
  for (size_t stage = 0; stage < stage_names.size(); ++stage) {
    const auto gains = [&](const Kernel& kernel) {
      KernelData data = *kernel;
      data.without.set(stage);
      return modelled_cost(Kernel(data)) != modelled_cost(kernel);
    };
    EXPECT_TRUE(std::ranges::any_of(kernels, gains)) << stage_names[stage];
  }
}

TEST(ModelledCost, IsPositiveAndDependsOnTheTextAlone) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Kernel kernel = randomize(generate_kernel(seed), seed, 5).kernel();
    const double cycles = modelled_cost(kernel);
    EXPECT_TRUE(cycles > 0 && std::isfinite(cycles)) << seed;
    EXPECT_EQ(modelled_cost(parse_kernel(to_string(kernel))), cycles) << seed;
  }
}

TEST(ModelledCost, KeepsApartTwoPlacesThatShareACondition) {
  KernelBuilder b("k");
  const auto y = b.inout("Y", Type::F32, {integer(200)});
  b.loop("i", integer(0), integer(200), [&](const Expr& i) {
    const Expr early = lt(i, integer(100));
    b.branch(early, [&] { b.store(y(i), operation(Op::Sqrt, {y(i)})); });
    b.branch(lt(integer(150), i), [&] { b.branch(early, [&] { b.store(y(i), y(i) / y(i + -1)); }); });
  });
  const Kernel kernel = b.build();
  EXPECT_EQ(modelled_cost(kernel), modelled_cost(parse_kernel(to_string(kernel))));
}

TEST(ModelledCost, IsFiniteForKernelsThatNeverEnd) {
  for (const auto* function : {"fn f(k: i32) -> i32 = f(k + 1) + f(k * 3)",
                               "fn f(k: i32) -> i32 = k == 0 ? 0 : f(k + 2) ^ f(k * 3)"})
    EXPECT_TRUE(std::isfinite(modelled_cost(modelled_nest("c[0] = f(1)", 1, function))));
  EXPECT_GT(
      cycles_of_nest("for i in -9000000000000000000..9000000000000000000 { for j in 0..i { z[0] += 1.0 } }"),
      1e18);
}

}  // namespace
}  // namespace nestsmith
