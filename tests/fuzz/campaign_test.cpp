// Campaigns fail when they should, name the guilty step, and repeat exactly.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/case_record.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/fuzz/targets/function_step.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/write_file.h>
#include <nestsmith/kernels/builtin.h>

#include "wrong_steps.h"

namespace nestsmith::fuzz {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr std::string_view doubling = R"(
kernel doubling(N = 12) {
  in A: f32[N]
  out B: f32[N]
  for i in 0..N { B[i] = A[i] * 2.0 }
})";

// Too many iterations for the interpreter.
constexpr std::string_view large = R"(
kernel large(N = 1100) {
  in A: i32[N]
  inout B: i32[N]
  for i in 0..N { for j in 0..N { B[j] += A[i] ^ i32(j) } }
})";

class Campaign : public WithFindingsFolder {
 protected:
  static CasePlan plan_for(std::string_view kernel, StepList steps) {
    CasePlan plan{
        .max_steps = 6, .steps = std::move(steps), .features = Features::all().without(Feature::Mutations)};
    plan.add_kernel("test", parse_kernel(kernel));
    return plan;
  }

  // The one group that a campaign with this wrong step finds, checked against its saved folder.
  template <class Rule>
  Finding catch_and_replay(FailureKind kind, const CampaignOptions& limits = {.cases = 60}) {
    const StepList steps = builtin_steps_and<Rule>();
    CampaignOptions options = limits;
    options.out = out;
    const CampaignReport report = run_campaign(plan_for(doubling, steps), options);
    EXPECT_EQ(report.cases, options.cases);
    for (const FindingGroup& group : report.findings) {
      EXPECT_EQ(group.finding.guilty_step(), Rule::name) << group.finding.describe();
      EXPECT_EQ(group.finding.culprit, Culprit::Step);
    }
    const auto group =
        std::ranges::find(report.findings, kind, [](const auto& found) { return found.finding.kind; });
    if (group == report.findings.end()) throw std::runtime_error("no finding of that kind");
    const Finding again = replay(load_finding(group->folder), steps).value();
    EXPECT_EQ(again.describe(), group->finding.describe());
    return again;
  }
};

TEST_F(Campaign, CatchesAWrongResult) {
  EXPECT_THAT(catch_and_replay<DropLast>(FailureKind::WrongResult).detail, HasSubstr("and should be"));
}

TEST_F(Campaign, CatchesAWriteOutOfBounds) {
  EXPECT_THAT(catch_and_replay<RunPastTheEnd>(FailureKind::Fault).detail, HasSubstr("bounds"));
}

TEST_F(Campaign, CatchesAnInvalidKernel) {
  EXPECT_THAT(catch_and_replay<LoseTheIndex>(FailureKind::InvalidKernel).detail, HasSubstr("lose_the_index"));
}

TEST_F(Campaign, CatchesAStepThatIsRightAtOneSizeOnly) {
  const Finding finding = catch_and_replay<TrustTheSize>(FailureKind::WrongResult, {.cases = 300});
  EXPECT_GT(finding.trial.sizes.at(0).value, parse_kernel(finding.kernel)->sizes.at(0).value);
}

TEST_F(Campaign, FingerprintsLeadToAnInputThatShowsAHiddenFault) {
  StepList steps;
  steps.add(define<BlindRewrite<DropLast>>());
  CasePlan plan =
      plan_for("kernel k() { in A: f32[4]; inout S: f32; for i in 0..4 { S max= A[i] - 3.0 } }", steps);
  const auto failed_cases = [&](uint64_t proof_percent) {
    plan.proof_percent = proof_percent;
    return run_campaign(plan, {.cases = 30, .out = out}).failed_cases();
  };
  EXPECT_GT(failed_cases(100), failed_cases(0) + 10);
  for (const auto& folder : finding_folders()) EXPECT_TRUE(replay(load_finding(folder), steps));
}

TEST_F(Campaign, OutlivesACrash) {
  EXPECT_THAT(catch_and_replay<Abort>(FailureKind::Crash, {.cases = 30, .jobs = 2}).detail,
              HasSubstr("signal 6"));
}

TEST_F(Campaign, OutlivesAnException) {
  EXPECT_EQ(catch_and_replay<Throw>(FailureKind::Crash).detail, "thrown on purpose");
}

TEST_F(Campaign, OutlivesAHang) {
  StepList steps;
  steps.add(define<BlindRewrite<Stall>>());
  const CampaignReport report = run_campaign(
      plan_for(doubling, steps), {.cases = 2, .jobs = 2, .out = out, .limits = {0.2}, .reduce_seconds = 0.3});
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].finding.group(), "stall-hang");
  EXPECT_EQ(report.findings[0].count, 2);
  EXPECT_EQ(replay(load_finding(report.findings[0].folder), steps).value().kind, FailureKind::Hang);
}

TEST_F(Campaign, OutlivesAMemoryBlowUp) {
  CasePlan plan = plan_for(doubling, {});
  plan.add_step(define<BlindRewrite<Hoard>>());
  const CampaignReport report = run_campaign(
      plan, {.cases = 2, .out = out, .limits = {.memory_bytes = 16 << 20}, .reduce_seconds = 0.3});
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].finding.kind, FailureKind::OutOfMemory);
  EXPECT_EQ(report.findings[0].count, 2);
}

TEST_F(Campaign, PutsAnAddedStepInEveryCaseAndCountsHowOftenItFires) {
  CasePlan plan = plan_for(doubling, StepList::builtin());
  plan.add_step(kernel_step("idle", [](const Kernel& kernel) { return kernel; }));
  const CampaignReport idle = run_campaign(plan, {.cases = 40, .out = out, .min_fired_percent = 1});
  EXPECT_EQ(idle.fired, 0);
  EXPECT_FALSE(idle.passed());

  plan.add_step(loop_step("halve", [](const Kernel& kernel, Name loop) {
    return try_steps(kernel, "split " + loop.str() + " by 2");
  }));
  const CampaignReport busy = run_campaign(plan, {.cases = 40, .out = out, .min_fired_percent = 75});
  EXPECT_EQ(busy.fired, busy.steps.back().applied);
  EXPECT_TRUE(busy.passed()) << busy.fired;
}

TEST_F(Campaign, KnownGroupsDoNotFailOrStopIt) {
  const CasePlan plan = plan_for(doubling, builtin_steps_and<Throw>());
  CampaignOptions options{.cases = 40, .max_findings = 1, .jobs = 2, .out = out};
  const CampaignReport first = run_campaign(plan, options);
  ASSERT_EQ(first.failed_cases(), 1);
  EXPECT_EQ(first.cases, first.findings[0].first_case + 1);
  EXPECT_FALSE(first.passed());

  options.known = {first.findings[0].finding.group()};
  const CampaignReport second = run_campaign(plan, options);
  EXPECT_EQ(second.cases, 40);
  EXPECT_GT(second.failed_cases(), 1);
  EXPECT_TRUE(second.passed());
}

TEST_F(Campaign, ShardsAddUpToTheWhole) {
  const CasePlan plan = plan_for(doubling, builtin_steps_and<Throw>());
  const CampaignReport whole = run_campaign(plan, {.cases = 41, .out = out});
  std::array<uint64_t, 3> sums{};
  for (uint64_t number = 1; number <= 3; ++number) {
    const CampaignReport part = run_campaign(plan, {.cases = 41, .out = out, .shard = {number, 3}});
    sums = {sums[0] + part.cases, sums[1] + part.digest, sums[2] + part.failed_cases()};
  }
  EXPECT_THAT(sums, testing::ElementsAre(41, whole.digest, whole.failed_cases()));
  for (const char* text : {"0/2", "3/2", "1", "1/", "/2", "1/2/3", "-1/2", "1/2000000"})
    EXPECT_THROW(parse_shard(text), Error) << text;
}

TEST_F(Campaign, RefusalsThatDifferInNamesAreOneReason) {
  const Kernel kernel = parse_kernel("kernel k() { out row: i32; row = 1 }");
  const uint64_t pattern = pattern_of("s0 writes row[i, j] at (i=1), before loop i_2", kernel);
  EXPECT_EQ(pattern_of("s12 writes B[min(k, 3)] at (k=7), before loop row", kernel), pattern);
  EXPECT_NE(pattern_of("s0 reads row[i, j] at (i=1), before loop i_2", kernel), pattern);
}

TEST_F(Campaign, ChecksALargeKernelAtSmallSizesAndInFull) {
  if (supported_isas().empty()) GTEST_SKIP() << "this processor runs no native code";
  Subject subject("large", parse_kernel(large), 1);
  subject.probe();
  Random random(1);
  std::set<Engine> engines;
  for (int draw = 0; draw < 100; ++draw) {
    for (const SharedReference& reference :
         subject.references_for(subject.draw_setup(random.stream(draw)), true)) {
      engines.insert(reference->engine());
      EXPECT_EQ(reference->kernel()->sizes[0].value == 1100, reference->engine() == Engine::Native);
    }
  }
  EXPECT_EQ(engines.size(), 2);
  const CampaignReport report =
      run_campaign(plan_for(large, builtin_steps_and<DropLast>()), {.cases = 30, .out = out});
  ASSERT_THAT(report.findings, testing::Not(IsEmpty()));
  EXPECT_EQ(report.findings[0].finding.guilty_step(), DropLast::name);
}

TEST_F(Campaign, ShrinksOrRefusesAHugeKernel) {
  const CasePlan plan =
      plan_for("kernel k(N = 2000000000) { inout A: f64[N]; for i in 0..N { A[i] += 1.0 } }", {});
  EXPECT_LT(plan.subjects[0].kernel()->sizes[0].value, 100000);
  EXPECT_THAT([] { plan_for("kernel k() { inout A: f64[2000000000]; A[0] = 1.0 }", {}); },
              ThrowsMessage<Error>(HasSubstr("too large to fuzz")));
}

TEST_F(Campaign, FindsNothingInTheBuiltinStepsAndRepeatsAtAnyJobCount) {
  CasePlan plan;
  plan.add_builtin_and_generated_kernels();
  const CampaignReport one = run_campaign(plan, {.cases = 600, .jobs = 1, .out = out});
  const CampaignReport two = run_campaign(plan, {.cases = 600, .jobs = 2, .out = out});
  for (const FindingGroup& group : one.findings) ADD_FAILURE() << group.finding.describe();
  EXPECT_THAT(finding_folders(), IsEmpty());
  EXPECT_EQ(one.step_pairs, two.step_pairs);
  EXPECT_EQ(one.refusals.at(0).reason, two.refusals.at(0).reason);
  EXPECT_EQ(one.inconclusive, 0);
  EXPECT_GT(one.proved * 2, one.fingerprinted);
  EXPECT_EQ(one.digest, two.digest);
  EXPECT_EQ(one.all_steps().applied, two.all_steps().applied);
  EXPECT_GE(one.all_steps().applied, 8 * one.cases);
  for (const StepCount& step : one.steps) EXPECT_GE(step.cases * 200, one.cases);
  const uint64_t digest = run_campaign(plan, {.cases = 20, .out = out}).digest;
  plan.seed = 2;
  EXPECT_NE(run_campaign(plan, {.cases = 20, .out = out}).digest, digest);
}

TEST_F(Campaign, FindingsRepeatAtAnyJobCount) {
  const CasePlan plan = plan_for(doubling, builtin_steps_and<Abort>());
  const CampaignReport one = run_campaign(plan, {.cases = 30, .jobs = 1, .out = out});
  const CampaignReport two = run_campaign(plan, {.cases = 30, .jobs = 2, .out = out});
  EXPECT_EQ(one.digest, two.digest);
  EXPECT_EQ(one.failed_cases(), two.failed_cases());
  EXPECT_EQ(one.findings.at(0).folder, two.findings.at(0).folder);
  EXPECT_EQ(finding_folders().size(), 1);
}

TEST_F(Campaign, ATimedRunCoversTheFirstCases) {
  const CasePlan plan = plan_for(doubling, StepList::builtin());
  const CampaignReport timed = run_campaign(plan, {.seconds = 0.05, .jobs = 2, .out = out});
  EXPECT_EQ(run_campaign(plan, {.cases = timed.cases, .out = out}).digest, timed.digest);
}

TEST_F(Campaign, StopsWhenAsked) {
  const CampaignOptions options{.out = out, .on_progress = [](const CampaignReport&) { return false; }};
  EXPECT_TRUE(run_campaign({}, options).interrupted);
}

TEST_F(Campaign, AKernelThatFaultsIsBadInput) {
  EXPECT_THROW(plan_for("kernel k() { out B: i32[2]; for i in 0..3 { B[i] = 1 } }", {}), Error);
}

TEST_F(Campaign, RefusesAFolderThatCannotHoldFindings) {
  write_file(out, "a file");
  EXPECT_THAT([&] { run_campaign({}, {.cases = 1, .out = out / "below"}); },
              ThrowsMessage<Error>(HasSubstr("cannot save findings")));
}

TEST_F(Campaign, AMendedStepReplaysClean) {
  const Finding finding{.kernel = std::string(doubling), .steps = {"split i by 5", "unroll i_i"}};
  EXPECT_FALSE(replay(finding));
  EXPECT_FALSE(replay({.kernel = finding.kernel, .steps = {"unroll missing"}}));
  EXPECT_THROW(replay({.kernel = finding.kernel, .steps = {"drop_last i"}}), Error);
}

}  // namespace
}  // namespace nestsmith::fuzz
