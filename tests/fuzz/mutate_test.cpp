// Mutants of built-in, generated and transformed kernels.

#include <gtest/gtest.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/mutate.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/run/inputs.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>

#include <algorithm>
#include <set>

#include "kernel_survey.h"

namespace nestsmith::fuzz {
namespace {

bool runs_clean(const Kernel& kernel) {
  Arguments arguments = seeded_arguments(kernel, 1);
  return !interpret(kernel, pointers_to(arguments), {.budget = 1000000, .require_specified_outputs = true});
}

struct MutantCounts {
  int all = 0;
  int usable = 0;

  // Parsing verifies the mutant, and refuses or sets aside a mark that it cannot prove.
  void add(const Kernel& original, uint64_t seed) {
    const Kernel mutant = mutate_kernel(original, seed);
    ASSERT_EQ(parse_kernel(to_string(mutant)), mutant) << original;
    ASSERT_EQ(mutant->sizes, original->sizes);
    ++all;
    usable += static_cast<int>(mutant != original && runs_clean(mutant));
  }
};

TEST(Mutants, OfBuiltinKernelsDifferAndSeldomFault) {
  MutantCounts counts;
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    for (int draw = 0; draw < 10; ++draw) counts.add(builtin.kernel(), counts.all);
  }
  EXPECT_GT(counts.usable, counts.all * 93 / 100);
}

TEST(Mutants, OfTransformedKernelsDifferAndSeldomFault) {
  MutantCounts counts;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Kernel transformed = randomize(generate_kernel(seed), seed, 4).kernel();
    for (int draw = 0; draw < 4; ++draw) counts.add(transformed, counts.all);
  }
  EXPECT_GT(counts.usable, counts.all * 90 / 100);
}

TEST(Mutants, KeepAMarkOnlyWhileItHolds) {
  const Kernel kernel = parse_kernel(R"(kernel k(N = 40) {
    in A: i32[N]; inout B: i32[N]; inout m: i32
    for i in 0..N vector 8 parallel { B[i] = A[i] + 1 }
    for j in 0..N vector 8 { m min= A[j]; m min= B[j] } })");
  MutantCounts counts;
  std::set<int64_t> marked_loops;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    counts.add(kernel, seed);
    const KernelSurvey survey(mutate_kernel(kernel, seed));
    marked_loops.insert(std::ranges::count_if(survey.statements, [](const KernelSurvey::Statement& at) {
      return at.stmt.as<Loop>() != nullptr && at.stmt.as<Loop>()->marks.any();
    }));
  }
  EXPECT_TRUE(marked_loops.contains(1) && marked_loops.contains(2));
}

TEST(Mutants, GainConstructsButNoneThatIsOff) {
  const Kernel kernel = builtin_kernel("matmul").kernel();
  const KernelSurvey original(kernel);
  for (const Feature feature :
       {Feature::Starts, Feature::Triangles, Feature::Stencils, Feature::Strides, Feature::DivMod,
        Feature::Clamps, Feature::InPlace, Feature::Guards, Feature::Selects, Feature::Lets,
        Feature::Temporaries, Feature::Functions, Feature::MixedTypes}) {
    ASSERT_EQ(original.contains(feature), false) << info(feature).name;
    int gained = 0;
    for (uint64_t seed = 0; seed < 300; ++seed) {
      gained += static_cast<int>(KernelSurvey(mutate_kernel(kernel, seed)).contains(feature) == true);
      const KernelSurvey without(mutate_kernel(kernel, seed, Features::all().without(feature)));
      ASSERT_EQ(without.contains(feature), false) << info(feature).name << "\n" << without.kernel;
    }
    EXPECT_GT(gained, 0) << info(feature).name;
  }
}

TEST(Mutants, RepeatForASeedAndVaryAcrossSeeds) {
  const Kernel kernel = builtin_kernel("blur").kernel();
  std::set<uint64_t> hashes;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    hashes.insert(mutate_kernel(kernel, seed).hash());
    ASSERT_EQ(mutate_kernel(kernel, seed), mutate_kernel(kernel, seed));
  }
  EXPECT_GT(hashes.size(), 160);
}

TEST(Mutants, OfAnEmptyKernelAreThatKernel) {
  const Kernel kernel = parse_kernel("kernel k() {}");
  for (uint64_t seed = 0; seed < 20; ++seed) EXPECT_EQ(mutate_kernel(kernel, seed), kernel);
}

}  // namespace
}  // namespace nestsmith::fuzz
