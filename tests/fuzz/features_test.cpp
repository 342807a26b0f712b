// Lists of features, and what switching one off does to generated kernels.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/run/inputs.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/verify.h>

#include <algorithm>
#include <set>

#include "kernel_survey.h"

namespace nestsmith::fuzz {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Features any_features(Random& random) {
  const uint64_t percent = random.pick(std::array{15, 50, 85});
  Features features = Features::none();
  for (const FeatureInfo& entry : all_features()) {
    if (random.percent(percent)) features = features.with(entry.feature);
  }
  return features;
}

TEST(FeatureLists, KeepOrLeaveOut) {
  EXPECT_EQ(parse_features("lets, guards"), Features::none().with(Feature::Lets).with(Feature::Guards));
  EXPECT_EQ(parse_features("-lets,-guards"), Features::all().without(Feature::Lets).without(Feature::Guards));
  EXPECT_EQ(to_string(parse_features("lets,guards,lets")), "guards,lets");
  EXPECT_EQ(to_string(parse_features("pipelines")), "temporaries,pipelines");
  EXPECT_EQ(to_string(parse_features("-mutations")), "-mutations");
  EXPECT_EQ(to_string(Features()), "all");
}

TEST(FeatureLists, ReadBackAsPrinted) {
  Random random(1);
  for (int draw = 0; draw < 200; ++draw) {
    const Features features = draw == 0 ? Features::none() : any_features(random);
    EXPECT_EQ(parse_features(to_string(features)), features);
  }
  for (const FeatureInfo& entry : all_features()) EXPECT_EQ(info(entry.feature).name, entry.name);
}

TEST(FeatureLists, NameTheMistake) {
  const auto parsing = [](std::string_view text) { return [text] { parse_features(text); }; };
  EXPECT_THAT(parsing("gaurds"), ThrowsMessage<Error>(HasSubstr("did you mean 'guards'")));
  EXPECT_THAT(parsing("-x"), ThrowsMessage<Error>(HasSubstr("the features are: sizes, starts,")));
  EXPECT_THAT(parsing("lets,-guards"),
              ThrowsMessage<Error>(HasSubstr("mixes features to keep and to leave out")));
  EXPECT_THAT(parsing("lets,"), ThrowsMessage<Error>(HasSubstr("there is no feature ''")));
  EXPECT_THAT(parsing(""), ThrowsMessage<Error>(HasSubstr("there is no feature ''")));
}

TEST(SwitchedOffFeatures, NeverAppear) {
  Random random(2);
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    // Asking for what the kernel did not use would test nothing.
    const Features features = seed % 2 == 0
                                  ? any_features(random)
                                  : features_used(seed).without(random.pick(all_features()).feature);
    const KernelSurvey survey(generate_kernel(seed, features));
    for (const FeatureInfo& entry : all_features()) {
      if (features.has(entry.feature)) continue;
      ASSERT_FALSE(survey.contains(entry.feature).value_or(false)) << entry.name << " in\n" << survey.kernel;
    }
  }
}

TEST(SwitchedOffFeatures, LeaveKernelsThatAreValidAndRun) {
  Random random(3);
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const Kernel kernel = generate_kernel(seed, seed < 20 ? Features::none() : any_features(random));
    verify(kernel);
    Arguments arguments = seeded_arguments(kernel, seed);
    ASSERT_FALSE(interpret(kernel, pointers_to(arguments), {.budget = 10000}).has_value()) << kernel;
  }
}

TEST(SwitchedOffFeatures, DoNotChangeAKernelThatDidNotUseThem) {
  size_t used = 0;
  constexpr uint64_t kernels = 1000;
  for (uint64_t seed = 0; seed < kernels; ++seed) {
    const Features features = features_used(seed);
    ASSERT_EQ(generate_kernel(seed, features), generate_kernel(seed));
    used += feature_names(features).size();
  }
  EXPECT_LT(used, kernels * all_features().size() / 4);
}

// Without trusting the generator's own account. A construct may cancel out, as the stride in `i + j - j`
// does.
TEST(SwitchedOffFeatures, DoNotChangeAKernelThatLacksTheirConstruct) {
  constexpr std::array constructs = {Feature::Sizes,       Feature::DataBounds, Feature::Guards,
                                     Feature::Lets,        Feature::Functions,  Feature::Recursion,
                                     Feature::LibraryMath, Feature::Relaxed,    Feature::Marks,
                                     Feature::Hints,       Feature::Selects};
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const KernelSurvey survey(generate_kernel(seed));
    Features features;
    for (const Feature construct : constructs) {
      if (survey.contains(construct) == false) features = features.without(construct);
    }
    ASSERT_EQ(generate_kernel(seed, features), survey.kernel) << to_string(features);
  }
}

// What each store writes to, in which loops. Copies of a name are numbered by position, so numbers may move.
std::multiset<std::string> outline_of(const KernelSurvey& survey) {
  std::multiset<std::string> stores;
  for (const KernelSurvey::Touch& touch : survey.touches) {
    if (!touch.writes || survey.buffer(touch.buffer).role == Role::Tmp) continue;
    stores.insert(touch.buffer.str() + " at depth " + std::to_string(touch.at->loops.size()));
  }
  return stores;
}

void expect_same_frame(const Kernel& with, const Kernel& without) {
  EXPECT_EQ(without->sizes, with->sizes);
  EXPECT_EQ(without->assumptions, with->assumptions);
  EXPECT_EQ(without->relaxed, with->relaxed);
  EXPECT_EQ(without->without, with->without);
  for (const Buffer& argument : without->arguments) {
    const Buffer* same = with->argument(argument.name);
    if (same != nullptr && argument.name.text()[0] != 'W') {
      EXPECT_EQ(argument.type, same->type);
    }
  }
}

TEST(SwitchedOffFeatures, KeepTheSizesTypesAndStoresOfAKernelThatUsedThem) {
  constexpr std::array details = {Feature::Strides,    Feature::Clamps,      Feature::LibraryMath,
                                  Feature::EdgeValues, Feature::Functions,   Feature::Repeats,
                                  Feature::Constants,  Feature::PowersOfTwo, Feature::OperatorFamilies,
                                  Feature::Marks};
  int changed = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const KernelSurvey with(generate_kernel(seed));
    for (const Feature feature : details) {
      if (feature == Feature::Functions && features_used(seed).has(Feature::Calls)) continue;
      const KernelSurvey without(generate_kernel(seed, Features::all().without(feature)));
      changed += static_cast<int>(without.kernel != with.kernel);
      expect_same_frame(with.kernel, without.kernel);
      ASSERT_EQ(outline_of(without), outline_of(with)) << info(feature).name << "\n"
                                                       << with.kernel << without.kernel;
    }
  }
  EXPECT_GT(changed, 200);
}

TEST(SwitchedOffFeatures, LeaveTheStatementsThatTheyDidNotTouch) {
  for (const Feature feature : {Feature::LibraryMath, Feature::Functions}) {
    int kept = 0;
    for (uint64_t seed = 0; seed < 1500; ++seed) {
      const Features used = features_used(seed);
      // A motif goes with what it needs, and a producer follows its readers.
      if (!used.has(feature) || used.has(Feature::Calls) || used.has(Feature::Temporaries)) continue;
      const KernelSurvey with(generate_kernel(seed));
      const KernelSurvey without(generate_kernel(seed, Features::all().without(feature)));
      for (const KernelSurvey::Statement& at : with.statements) {
        if (at.stmt.as<Store>() == nullptr) continue;
        KernelData alone = *with.kernel;
        alone.functions.clear();
        alone.body = {at.stmt};
        const KernelSurvey own{Kernel(std::move(alone))};
        // A call may hide a library call.
        if (own.contains(feature) == true || at.stmt.as<Store>()->value->has_call) continue;
        ++kept;
        EXPECT_EQ(std::ranges::count(without.statements, at.stmt, &KernelSurvey::Statement::stmt), 1)
            << info(feature).name << "\n"
            << with.kernel << without.kernel;
      }
    }
    EXPECT_GT(kept, 20);
  }
}

TEST(SwitchedOffFeatures, LeaveTheOnlyMotifInEveryKernel) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    EXPECT_EQ(KernelSurvey(generate_kernel(seed, parse_features("scratch"))).contains(Feature::Temporaries),
              true);
  }
}

}  // namespace
}  // namespace nestsmith::fuzz
