// The verdicts of check(), and that a proof is never wrong.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/check.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/proof.h>
#include <nestsmith/fuzz/reference.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/kernels/builtin.h>

namespace nestsmith::fuzz {
namespace {

using enum Equivalence;

Kernel over_rows(const std::string& statement, const std::string& header = "k(N = 9)") {
  return parse_kernel("kernel " + header + " { in A: f32[N]; in K: i32[N]; inout S: f32; out B: f32[N]; " +
                      "for i in 0..N { " + statement + " } }");
}

Equivalence verdict_on(const std::string& first, const std::string& second,
                       const std::string& header = "k(N = 9)") {
  return check(over_rows(first, header), over_rows(second, header)).decisive().verdict;
}

TEST(Check, ProvesOrTestsEquivalentKernels) {
  EXPECT_EQ(verdict_on("B[i] = max(A[i], 0.0)", "B[N - 1 - i] = A[N - 1 - i] > 0.0 ? A[N - 1 - i] : 0.0"),
            Proved);
  EXPECT_EQ(verdict_on("B[i] = A[i] * 2.0", "B[i] = A[i] + A[i]"), Tested);
  EXPECT_EQ(verdict_on("B[i] = A[K[i]]", "let k = K[i]; B[i] = A[k]"), Tested);
}

TEST(Check, FindsDifferencesThatPlainInputsHide) {
  EXPECT_EQ(verdict_on("B[i] = max(A[i] - 50.0, 0.0)", "B[i] = max(A[0] - 50.0, 0.0)"), Different);
  EXPECT_EQ(verdict_on("B[i] = A[i]", "B[i] = K[i] == 123456 ? 1.0 : A[i]"), Different);
  EXPECT_EQ(verdict_on("B[i] = max(A[i], S)", "B[i] = max(S, A[i])"), Different);
  EXPECT_EQ(verdict_on("B[i] = A[i]", "B[i] = A[i] + 0.0"), Different);
  EXPECT_EQ(verdict_on("B[i] = f32(K[i])", "B[i] = f32(K[i] * 2 / 2)"), Different);
  EXPECT_EQ(verdict_on("B[0] = 0.0", "B[i] = 0.0"), Different);
  EXPECT_EQ(verdict_on("B[i] = A[i]", "B[i] = A[K[i] == 123456 ? N : i]"), Different);
}

TEST(Check, AllowsRoundingOnlyBetweenRelaxedKernels) {
  const std::string sum = "S += exp(A[i])";
  const std::string reversed = "S += exp(A[N - 1 - i])";
  const std::string relaxed = "k(N = 9) relaxed";
  EXPECT_EQ(verdict_on(sum, reversed), Different);
  EXPECT_EQ(check(over_rows(sum), over_rows(reversed, relaxed)).decisive().verdict, Different);
  const CheckAtSizes result = check(over_rows(sum, relaxed), over_rows(reversed, relaxed)).decisive();
  EXPECT_EQ(result.verdict, Proved);
  EXPECT_TRUE(result.up_to_rounding);
  EXPECT_EQ(verdict_on("S += exp(A[K[i]])", "S += exp(A[K[N - 1 - i]])", relaxed), Tested);
  EXPECT_EQ(verdict_on(sum, reversed + " * 1.0000001", relaxed), Different);
  EXPECT_EQ(verdict_on("B[i] = A[i] - A[i]", "B[i] = 0.0", relaxed), Different);
}

TEST(Check, DrawsOtherSizesWhenAsked) {
  const Kernel whole = over_rows("B[i] = A[i]");
  const Kernel thirds = over_rows("if i < N / 3 * 3 { B[i] = A[i] }");
  EXPECT_EQ(check(whole, thirds).decisive().verdict, Proved);
  const CheckAtSizes result = check(whole, thirds, {.other_sizes = 8}).decisive();
  EXPECT_EQ(result.verdict, Different);
  EXPECT_NE(result.sizes.at(0).value % 3, 0);
}

TEST(Check, TestsALargeKernelAsNativeCode) {
  if (supported_isas().empty()) GTEST_SKIP() << "this processor runs no native code";
  const std::string header = "k(N = 3000)";
  const Kernel kernel = over_rows("for j in 0..N { B[i] = A[j] }", header);
  const CheckReport report = check(kernel, transform(kernel, "split i by 7"));
  EXPECT_EQ(report.decisive().verdict, Tested);
  EXPECT_EQ(report.decisive().sizes.at(0).value, 3000);
  EXPECT_EQ(report.checks.back().verdict, Proved);
}

TEST(Check, ProvesRandomStepsOnABuiltinKernel) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const History history = randomize(builtin_kernel("softmax").kernel().relaxed(), seed);
    EXPECT_EQ(check(history.start, history.kernel()).decisive().verdict, Proved) << history.script();
  }
}

// One operator is replaced by another of its kind, or its operands are swapped.
Kernel mutated(const Kernel& kernel, Random& random) {
  const std::function<Expr(const Expr&)> mutate = [&](const Expr& expr) {
    const auto* apply = expr.as<Apply>();
    if (apply == nullptr || apply->args.size() != 2 || !random.percent(15)) return map_children(expr, mutate);
    const OpInfo other = random.pick(all_ops());
    const bool fits = other.arity == 2 && is_comparison(other.op) == is_comparison(apply->op) &&
                      accepts(other.operands, apply->args[0].type());
    return fits ? operation(other.op, apply->args) : operation(apply->op, {apply->args[1], apply->args[0]});
  };
  return kernel.with_body(map_exprs(kernel->body, mutate));
}

TEST(Proof, HoldsOnEveryKindOfInput) {
  std::map<Proof, int> counts;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const Kernel kernel = generate_kernel(seed);
    const Kernel mutant = mutated(kernel, random);
    if (mutant == kernel) continue;
    const Proof proof = prove(kernel, mutant, fixed_field(), 100000);
    ++counts[proof];
    for (size_t trial = 0; proof == Proof::Exact && trial < 12; ++trial) {
      const InputRecipe recipe{random.next(), searching_styles[trial % searching_styles.size()]};
      const Reference reference = Reference::make(kernel, recipe, Engine::Interpreter).value();
      const fuzz::Run run = reference.run(mutant);
      ASSERT_FALSE(run.fault || run.memory.difference_from(reference.expected().memory)) << kernel << mutant;
    }
  }
  EXPECT_GT(counts[Proof::Exact], 50);
  EXPECT_GT(counts[Proof::Unequal], 50);
}

}  // namespace
}  // namespace nestsmith::fuzz
