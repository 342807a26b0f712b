// The generators and the matcher that other projects' suites use.

#include <nestsmith/fuzz/targets/function_step.h>
#include <nestsmith/fuzz/testing/gtest.h>
#include <nestsmith/fuzz/testing/rapidcheck.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/kernels/builtin.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

namespace nestsmith {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Kernel copy_kernel(std::string_view bound, std::string_view value) {
  return parse_kernel(fmt::format(
      "kernel copy(N = 4) {{\n in x: i32[N]\n inout y: i32[N]\n for i in 0..{} {{\n y[i] = {}\n }}\n}}",
      bound, value));
}

std::string mismatch_message(const Kernel& actual, const Kernel& expected) {
  return testing::internal::MakePredicateFormatterFromMatcher(IsEquivalentTo(expected))("actual", actual)
      .message();
}

// What RapidCheck reports, of the first value for which the property fails: it takes each first shrink that
// fails too.
template <class Value, class Property>
Value shrunk_failure(const rc::Gen<Value>& generator, uint64_t seed, const Property& holds) {
  std::optional<Value> last;
  rc::detail::TestParams parameters;
  parameters.seed = seed;
  parameters.maxSuccess = 1000;
  rc::detail::TestListenerAdapter quiet;
  const auto property = [&] {
    const Value value = *generator;
    if (holds(value)) return true;
    last = value;
    return false;
  };
  rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, quiet);
  return last.value();
}

size_t lines_in_body(const Kernel& kernel) { return std::ranges::count(to_string(kernel->body), '\n'); }

TEST(IsEquivalentTo, ShowsTheCellTheValuesAndTheSizes) {
  const Kernel copy = copy_kernel("N", "x[i]");
  EXPECT_THAT(transform(copy, "split i by 3; reverse i_o"), IsEquivalentTo(copy));
  EXPECT_THAT(copy_kernel("N", "-x[i]"), Not(IsEquivalentTo(copy)));
  EXPECT_THAT(mismatch_message(copy_kernel("N", "i == 2 ? 77 : x[i]"), copy),
              AllOf(ContainsRegex("at N = 4: y\\[2\\] is 77, but should be -?[0-9]+\ninputs: \\{\"x\": \\["),
                    HasSubstr("is equivalent to\nkernel copy"), HasSubstr("Actual: kernel copy")));
}

TEST(IsEquivalentTo, TriesOtherSizes) {
  const Kernel copy = copy_kernel("N", "x[i]");
  const Kernel no_tail = copy_kernel("N / 4 * 4", "x[i]");
  EXPECT_THAT(no_tail, IsEquivalentTo(copy, {.other_sizes = 0}));
  EXPECT_THAT(mismatch_message(no_tail, copy),
              AllOf(HasSubstr("but should be"), Not(HasSubstr("at N = 4:"))));
}

TEST(IsEquivalentTo, ExplainsWhatCannotBeCompared) {
  const Kernel copy = copy_kernel("N", "x[i]");
  EXPECT_THAT(mismatch_message(copy_kernel("N", "x[i + 1]"), copy), HasSubstr("it faults"));
  EXPECT_THAT(mismatch_message(copy, copy_kernel("N", "x[i + 1]")), HasSubstr("the expected kernel faults"));
  EXPECT_THAT(mismatch_message(builtin_kernel("matmul").kernel(), copy), HasSubstr("cannot be compared"));
  EXPECT_THAT(mismatch_message(copy.with_body(copy->body[0].as<Loop>()->body), copy),
              HasSubstr("it is invalid"));
}

TEST(AnyKernel, ShrinksToOneLoopAroundOneStore) {
  const auto survives_reversal = [](const Kernel& kernel) {
    const Kernel backwards = Outline(kernel).replace_each([](const Site& site) -> std::optional<Block> {
      if (!site.is<Loop>() || !site.loop().lo->pure() || !site.loop().hi->pure()) return std::nullopt;
      const Loop& loop = site.loop();
      const Block body = substitute(loop.body, loop.var, loop.lo + loop.hi - variable(loop.var) - 1);
      return Block{statement(Loop{loop.var, loop.lo, loop.hi, body})};
    });
    return !explain_difference(backwards, kernel, {});
  };
  for (const uint64_t seed : {1, 2, 3}) {
    const Kernel kernel = shrunk_failure(any_kernel(), seed, survives_reversal);
    EXPECT_LE(lines_in_body(kernel), 4) << kernel;
    Arguments arguments = seeded_arguments(kernel, seed);
    EXPECT_FALSE(interpret(kernel, pointers_to(arguments))) << kernel;
  }
}

TEST(AnyKernel, HasOnlyTheFeaturesAskedFor) {
  const auto has_no_function = [](const Kernel& kernel) { return kernel->functions.empty(); };
  EXPECT_EQ(shrunk_failure(any_kernel(), 1, has_no_function)->functions.size(), 1);
  EXPECT_THROW(shrunk_failure(any_kernel(parse_features("-functions")), 1, has_no_function),
               std::bad_optional_access);
}

TEST(AnyHistory, ShrinksToTheOneStepThatMatters) {
  const auto never_splits = [](const History& history) {
    return std::ranges::none_of(history.steps,
                                [](const Applied& step) { return step.text.starts_with("split "); });
  };
  const History history = shrunk_failure(any_history(), 1, never_splits);
  EXPECT_EQ(history.steps.size(), 1) << history;
  EXPECT_LE(lines_in_body(history.start), 3) << history;
  EXPECT_EQ(transform(history.start, history.script()), history.kernel());
  EXPECT_THAT(rc::toString(history), ContainsRegex("^kernel .*steps:\nsplit "));

  const Kernel matmul = builtin_kernel("matmul").kernel();
  const History fixed = shrunk_failure(any_history_of(matmul), 1, never_splits);
  EXPECT_EQ(fixed.start, matmul);
  EXPECT_LE(fixed.steps.size(), 2) << fixed;
}

}  // namespace
}  // namespace nestsmith
