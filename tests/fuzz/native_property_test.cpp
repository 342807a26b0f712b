// Native code equals the interpreter on random kernels after random steps, whatever stages run and whoever is
// evicted.

#include <gtest/gtest.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/kernels/builtin.h>
#include <rapidcheck.h>

#include "support/native.h"

namespace nestsmith {
namespace {

void check_native_after_random_steps(const Kernel& start, uint64_t seed) {
  const Kernel kernel = randomize(start, seed).kernel();
  // Steps can hide the ranges in which subscripts have to be drawn.
  const Arguments inputs = seeded_arguments(start, 1);
  RC_ASSERT(native_mismatch(kernel, inputs) == "");
  RandomAdvisor advisor(seed);
  const auto stages = static_cast<unsigned>(Random(seed).below(1U << stage_names.size()));
  RC_ASSERT(native_mismatch(without_stages(kernel, stages), inputs, &advisor) == "");
}

uint64_t any_seed() {
  return *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()));
}

TEST(NativeProperty, EqualsTheInterpreterOnGeneratedKernels) {
  EXPECT_TRUE(rc::check([] {
    const uint64_t seed = any_seed();
    check_native_after_random_steps(generate_kernel(seed), seed);
  }));
}

TEST(NativeProperty, EqualsTheInterpreterOnBuiltInKernels) {
  EXPECT_TRUE(rc::check([] {
    const uint64_t seed = any_seed();
    check_native_after_random_steps(Random(seed).pick(builtin_kernels()).kernel(), seed);
  }));
}

}  // namespace
}  // namespace nestsmith
