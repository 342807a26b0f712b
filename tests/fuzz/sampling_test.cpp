// What the sampler and a subject's pool give a kernel, over many cases.

#include <gtest/gtest.h>
#include <nestsmith/fuzz/subject.h>
#include <nestsmith/ir/text/parse.h>

#include <algorithm>
#include <set>

namespace nestsmith::fuzz {
namespace {

Kernel kernel_with_a_quotient() {
  return parse_kernel(R"(kernel quarter(N = 12) {
    in X: f32[N]
    out Y: f32[N]
    for i in 0..N { Y[i] = X[i] / 4.0 }
  })");
}

TEST(Sampling, AKernelWithOneVisitMeetsAPassMoreOften) {
  const Kernel kernel = kernel_with_a_quotient();
  const Sampler sampler(StepList::builtin());
  const auto sequences_with_the_pass = [&](Visits visits) {
    int count = 0;
    for (uint64_t seed = 0; seed < 800; ++seed) {
      const History history = sampler.sample(kernel, Random(seed), {}, visits);
      count += std::ranges::contains(history.steps, "strength_reduction", &Applied::text) ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(2 * sequences_with_the_pass(Visits::One), 3 * sequences_with_the_pass(Visits::Many));
}

TEST(Sampling, ASweepKeepsToTheLimitOnSteps) {
  const Sampler sampler(StepList::builtin(), 2);
  for (uint64_t seed = 0; seed < 100; ++seed)
    EXPECT_LE(sampler.sample(kernel_with_a_quotient(), Random(seed), {}, Visits::One).steps.size(), 2U);
}

TEST(Sampling, AGivenKernelNeverRunsOutOfInputs) {
  Subject subject("quarter", kernel_with_a_quotient(), 1);
  subject.probe();
  std::set<uint64_t> input_seeds;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    const auto setup = subject.draw_setup(Random(seed));
    EXPECT_EQ(setup.visits, Visits::Many);
    input_seeds.insert(setup.pooled->recipe().seed);
  }
  EXPECT_GT(input_seeds.size(), 150U);
}

TEST(Sampling, AKernelWithOneVisitAlwaysMeetsEdgeValues) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Subject subject("quarter", kernel_with_a_quotient(), seed);
    const auto setup = subject.draw_setup(Random(seed));
    EXPECT_EQ(subject.references_for(setup, true).back()->recipe().style, InputStyle::Edges);
    for (const SharedReference& reference : subject.references_for(setup, false))
      EXPECT_EQ(reference->kernel()->sizes, setup.start->sizes);
  }
}

}  // namespace
}  // namespace nestsmith::fuzz
