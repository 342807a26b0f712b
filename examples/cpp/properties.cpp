// A property suite for a transform that unrolls short loops.

#include <nestsmith/fuzz/testing/gtest.h>
#include <nestsmith/fuzz/testing/rapidcheck.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <rapidcheck/gtest.h>

using namespace nestsmith;

namespace {

Kernel unroll_short_loops(const Kernel& kernel) {
  const Kernel unrolled = Outline(kernel).replace_each([](const Site& site) -> std::optional<Block> {
    if (!site.is<Loop>()) return std::nullopt;
    const Loop& loop = site.loop();
    // A bound that reads memory could change between the copies.
    const std::optional<int64_t> trips = (loop.hi - loop.lo).as_int();
    if (!trips || *trips > 8 || !loop.lo->pure()) return std::nullopt;
    Block copies;
    for (int64_t trip = 0; trip < *trips; ++trip) {
      const Block copy = substitute(loop.body, loop.var, loop.lo + trip);
      copies.insert(copies.end(), copy.begin(), copy.end());
    }
    return copies;
  });
  return with_unique_names(unrolled);
}

TEST(Unroll, KeepsAMatmul) {
  const Kernel matmul = builtin_kernel("matmul").kernel();
  const Kernel split = transform(matmul, "split k by 4");
  ASSERT_NE(unroll_short_loops(split), split);
  EXPECT_THAT(unroll_short_loops(split), IsEquivalentTo(matmul));
}

RC_GTEST_PROP(Unroll, KeepsAnyKernel, (const Kernel& kernel)) {
  assert_equivalent(unroll_short_loops(kernel), kernel);
}

RC_GTEST_PROP(Unroll, KeepsAKernelAfterOtherSteps, ()) {
  const Kernel kernel = (*any_history(parse_features("-recursion"), 3)).kernel();
  assert_equivalent(unroll_short_loops(kernel), kernel);
}

}  // namespace
