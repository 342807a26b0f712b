// Properties of generated kernels, and of all that random steps make of them.

#include <gtest/gtest.h>
#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/ir/verify.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <set>

namespace nestsmith::fuzz {
namespace {

uint64_t any_seed() { return *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()); }

Kernel any_kernel() {
  Kernel kernel = generate_kernel(any_seed());
  RC_LOG() << kernel;
  return kernel;
}

History any_history() {
  const Kernel kernel = any_kernel();
  History history = randomize(kernel, any_seed());
  RC_LOG() << history.script();
  return history;
}

std::string fault_text(const Kernel& kernel, Arguments& arguments, int64_t budget) {
  const auto fault =
      interpret(kernel, pointers_to(arguments), {.budget = budget, .require_specified_outputs = true});
  return fault ? fault->message : "";
}

RC_GTEST_PROP(Generated, KernelsAreValidAndEndSoon, ()) {
  const Kernel kernel = any_kernel();
  verify(kernel);
  Arguments arguments = seeded_arguments(kernel, any_seed());
  RC_ASSERT(fault_text(kernel, arguments, 10000) == "");
}

RC_GTEST_PROP(Generated, KernelsFaultAtNoSize, ()) {
  const Kernel kernel = any_kernel();
  Random random(any_seed());
  for (const int64_t most : {1, 2, 3, 100, 100}) {
    const Kernel resized = vary_sizes(kernel, random, most);
    RC_ASSERT(broken_assumption(*resized) == nullptr);
    Arguments arguments = seeded_arguments(resized, random.next());
    RC_ASSERT(fault_text(resized, arguments, interpreter_budget) == "");
  }
}

RC_GTEST_PROP(Transformed, PrintThenParseIsTheIdentity, ()) {
  const History history = any_history();
  RC_ASSERT(parse_kernel(to_string(history.start)) == history.start);
  for (const Applied& step : history.steps) RC_ASSERT(parse_kernel(to_string(step.kernel)) == step.kernel);
}

RC_GTEST_PROP(Transformed, ARecordedScriptGivesTheSameKernel, ()) {
  const History history = any_history();
  RC_ASSERT(transform(history.start, history.script()) == history.kernel());
}

RC_GTEST_PROP(Transformed, EveryAcceptedStepKeepsOutputsAndNativeCodeAgrees, ()) {
  const History history = any_history();
  const Reference reference =
      Reference::make(history.start, InputRecipe{any_seed()}, Engine::Interpreter).value();
  std::optional<Isa> isa;
  if (!supported_isas().empty()) isa = Random(any_seed()).pick(supported_isas());
  const auto failure = Oracle(history, reference, isa).diagnose([](const Failure&) {});
  if (failure) RC_FAIL(fmt::format("after step {}: {}", failure->steps, failure->detail));
}

RC_GTEST_PROP(Sampler, KeepsToItsLimitAndRepeats, ()) {
  const Kernel kernel = any_kernel();
  const uint64_t seed = any_seed();
  const int most = *rc::gen::inRange(0, 8);
  const History history = randomize(kernel, seed, most);
  RC_ASSERT(std::ssize(history.steps) <= most);
  RC_ASSERT(randomize(kernel, seed, most).script() == history.script());
}

TEST(Generated, KernelsUseEveryOperatorAndType) {
  std::set<Op> ops;
  std::set<Op> updates;
  std::set<Type> types;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const Kernel kernel = generate_kernel(seed);
    for (const Buffer& argument : kernel->arguments) types.insert(argument.type);
    for_each_stmt(kernel->body, [&](const Stmt& stmt) {
      if (const auto* store = stmt.as<Store>(); store && store->update) updates.insert(*store->update);
      for_each_expr(stmt, [&](const Expr& expr) {
        for_each_node(expr, [&](const Expr& node) {
          if (const auto* apply = node.as<Apply>()) ops.insert(apply->op);
        });
      });
    });
  }
  EXPECT_EQ(ops.size(), all_ops().size());
  EXPECT_EQ(updates.size(), update_ops.size());
  EXPECT_EQ(types.size(), type_names.size() - 1);  // no array is of bool
}

TEST(Generated, MostKernelsWriteInformativeValues) {
  int informative = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const Kernel kernel = generate_kernel(seed);
    const Arguments before = seeded_arguments(kernel, seed);
    Arguments after = before;
    ASSERT_EQ(fault_text(kernel, after, interpreter_budget), "");
    int64_t changed = 0;
    int64_t finite = 0;
    for (size_t i = 0; i < after.size(); ++i) {
      for (int64_t cell = 0; cell < after[i].cells(); ++cell) {
        if (after[i].get(cell) == before[i].get(cell)) continue;
        const auto value = convert(after[i].get(cell), loaded(after[i].type()), Type::F64).as<double>();
        ++changed;
        finite += static_cast<int64_t>(std::isfinite(value) && value != 0);
      }
    }
    informative += static_cast<int>(finite * 2 > changed);
  }
  EXPECT_GT(informative, 255);
}

TEST(VariedSizes, IncludeOneAndKeepToAssumptions) {
  const Kernel kernel = parse_kernel("kernel k(N = 20, M = 20, K = 32) { assume N == M; assume K % 8 == 0 }");
  Random random(1);
  std::set<int64_t> n;
  std::set<int64_t> k;
  for (int draw = 0; draw < 300; ++draw) {
    const Kernel resized = vary_sizes(kernel, random);
    EXPECT_EQ(broken_assumption(*resized), nullptr);
    n.insert(resized->sizes[0].value);
    k.insert(resized->sizes[2].value);
  }
  EXPECT_TRUE(n.contains(1) && n.contains(15) && n.contains(16) && n.contains(17));
  EXPECT_TRUE(k.contains(8) && k.contains(40));
}

}  // namespace
}  // namespace nestsmith::fuzz
