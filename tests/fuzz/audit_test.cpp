// The audit tells needed refusals from needless ones.

#include <gmock/gmock.h>
#include <nestsmith/ir/text/parse.h>

#include "wrong_steps.h"

namespace nestsmith::fuzz {
namespace {

// Refuses to reverse any loop.
struct TimidReverse : BlindRewrite<Reverse> {
  static Verdict legal(const Outline&, const Site*) {
    return Refusal{Refusal::Kind::Unproven, "just in case"};
  }
};

Kernel looping_over(const std::string& body, const std::string& header = "") {
  return parse_kernel("kernel k(N = 8) " + header +
                      " { in K: i32[N]; inout A: f32[N + 200]; inout S: f32; inout C: i32; for i in 0..N { " +
                      body + " } }");
}

Need need_of_refusing(const Kernel& kernel, std::vector<Size> witness = {}) {
  Random random(1);
  const std::unique_ptr<Step> step = define<TimidReverse>().draw(Outline(kernel), random);
  return audit_refusal(*step, kernel, {.sizes = std::move(witness)}, random);
}

TEST(Audit, SeesEachKindOfConflictReversed) {
  for (const char* body :
       {"A[i + 1] = A[i] * 0.0", "A[i] = A[i + 1]", "S = 1.0", "let unused = A[i + 1]; A[i] = S", "S += 1.0",
        "C += K[i]; C *= 3", "A[K[i] & 1] = 1.0", "if A[i + 1] < 1000.0 { A[i] = 1.0 }"}) {
    EXPECT_EQ(need_of_refusing(looping_over(body)), Need::Needed) << body;
  }
}

TEST(Audit, SeesWritesReversedThatNothingReads) {
  EXPECT_EQ(need_of_refusing(parse_kernel("kernel k() { tmp t: i32; for i in 0..2 { t = 1 } }")),
            Need::Needed);
}

TEST(Audit, CallsARefusalNeedlessIfNoneIs) {
  for (const char* body :
       {"A[i] += S", "C += K[i]", "tmp t: f32; t = A[i]; A[i] = t * t", "if i == 3 { S = A[i] }"}) {
    EXPECT_EQ(need_of_refusing(looping_over(body)), Need::Needless) << body;
  }
  EXPECT_EQ(need_of_refusing(looping_over("S += A[i]", "relaxed")), Need::Needless);
}

TEST(Audit, RunsAtTheWitnessesSizes) {
  const Kernel kernel = looping_over("A[i + 200] = A[i]");
  EXPECT_EQ(need_of_refusing(kernel), Need::Needless);
  EXPECT_EQ(need_of_refusing(kernel, {{Name("N"), 201}}), Need::Needed);
  EXPECT_EQ(need_of_refusing(kernel, {{Name("N"), 2000000000}}), Need::Unjudged);
}

TEST(Audit, KnowsAffineKernels) {
  for (const char* body :
       {"let k = min(i / 2, N % 3); A[k] = i > 2 ? A[i - 1] : S", "let s = S; S = s > 0.0 ? s : 1.0"}) {
    EXPECT_TRUE(is_affine(looping_over(body))) << body;
  }
  for (const char* body : {"let k = i64(K[i]); A[k] = S", "A[i * i] = S", "S = A[i % N]",
                           "if S > 0.0 { C = 1 }", "S = C > 0 ? A[i] : 0.0"}) {
    EXPECT_FALSE(is_affine(looping_over(body))) << body;
  }
}

using AuditedCampaign = WithFindingsFolder;

TEST_F(AuditedCampaign, CountsAndShowsNeedlessRefusals) {
  CasePlan plan{.steps = {}, .audit = true};
  plan.steps.add(define<TimidReverse>());
  plan.add_kernel("free", looping_over("A[i] += S"));
  plan.add_kernel("bound", looping_over("A[K[i] & 1] = S"));
  const CampaignReport report = run_campaign(plan, {.cases = 6, .jobs = 2, .out = out});
  const StepAudit& audit = report.audit.at(0);
  EXPECT_EQ(audit.affine.of(Need::Needless) + audit.other.of(Need::Needed), report.steps.at(0).refused);
  EXPECT_GT(audit.other.of(Need::Needed), 0);
  ASSERT_EQ(audit.examples.size(), 3);
  EXPECT_EQ(audit.examples[0].step, "reverse_blindly i");
  EXPECT_EQ(audit.examples[0].kernel->body, looping_over("A[i] += S")->body);
}

}  // namespace
}  // namespace nestsmith::fuzz
