// The reducer, and the causes that it names.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/fuzz/reduce.h>
#include <nestsmith/fuzz/reducer/false_claims.h>
#include <nestsmith/fuzz/reducer/missed_dependence.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/fuzz/targets/function_step.h>
#include <nestsmith/ir/analysis/claims.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>

#include "wrong_steps.h"

namespace nestsmith::fuzz {
namespace {

using testing::ElementsAre;

Finding finding_on(std::string_view builtin, std::vector<std::string> steps) {
  return {.kernel = to_string(find_builtin_kernel(builtin)->kernel()), .steps = std::move(steps)};
}

int64_t line_count(const Finding& finding) { return std::ranges::count(finding.kernel, '\n'); }

StepList with_loop_step(const std::string& name, const std::function<void(Loop&)>& alter) {
  StepList steps = StepList::builtin();
  steps.add(loop_step(name, [alter](Loop loop) {
    alter(loop);
    return Block{statement(std::move(loop))};
  }));
  return steps;
}

bool holds_a_loop(const Loop& loop) {
  return std::ranges::any_of(loop.body, [](const Stmt& stmt) { return stmt->has_loop; });
}

TEST(SmallerKernels, AreValidAndSmallerSoThatShrinkingEnds) {
  for (uint64_t seed = 0; seed < 25; ++seed) {
    Random random(seed);
    Kernel kernel = generate_kernel(seed);
    for (int tries = 0; tries < 60; ++tries) {
      const SmallerKernels smaller(kernel);
      const std::optional<Kernel> next = smaller.after(random.below(smaller.edits()));
      if (!next) continue;
      const std::string text = to_string(*next);
      ASSERT_LT(Complexity::of(*next), Complexity::of(kernel)) << text;
      ASSERT_EQ(Complexity::of(*next).lines, std::ranges::count(text, '\n')) << text;
      ASSERT_EQ(to_string(parse_kernel(text)), text);
      kernel = *next;
    }
    while (const std::optional<Kernel> next = SmallerKernels(kernel).next()) kernel = *next;
    EXPECT_EQ(Complexity::of(kernel).lines, 2) << kernel;
  }
}

TEST(Reduce, ShrinksKernelStepsAndInputsAlikeEachTime) {
  const StepList steps = builtin_steps_and<DropLast>();
  const Finding found = finding_on("matmul", {"split j by 4 into jo ji", "unroll k by 2", "drop_last ji"});
  std::vector<Finding> on_the_way;
  const Reduction reduction =
      reduce(found, steps, {.on_smaller = [&](const Finding& smaller) { on_the_way.push_back(smaller); }});
  const Finding& reduced = reduction.finding;
  EXPECT_TRUE(reduction.finished);
  EXPECT_EQ(reduced.kernel, "kernel reduced() {\n  out A: i64\n\n  for i in 0..1 {\n    A = 0\n  }\n}\n");
  EXPECT_THAT(reduced.steps, ElementsAre("drop_last i"));
  EXPECT_EQ(reduced.trial.arguments, R"({"A": [1]})");
  EXPECT_EQ(reduced.detail, "A is 1, and should be 0");
  EXPECT_THAT(reduced.results, ElementsAre(testing::HasSubstr("for i in 0..0")));
  EXPECT_EQ(encode(reduce(found, steps).finding), encode(reduced));
  EXPECT_EQ(encode(reduce(reduced, steps).finding), encode(reduced));
  ASSERT_GT(on_the_way.size(), 5);
  for (const Finding& smaller : on_the_way) EXPECT_EQ(replay(smaller, steps).value().detail, smaller.detail);
}

TEST(Reduce, GivesOneFaultOneIdAndOtherFaultsOthers) {
  const auto ids = [](const std::function<void(Loop&)>& alter) {
    std::set<std::string> all;
    for (const char* kernel : {"prefix_sum", "iir", "histogram", "softmax", "dot", "jacobi2d"}) {
      const Reduction reduction = reduce(finding_on(kernel, {"mine i"}), with_loop_step("mine", alter));
      if (reduction.fails) all.insert(reduction.finding.cause);
    }
    return all;
  };
  const Kernel any = find_builtin_kernel("dot")->kernel();
  EXPECT_THAT(ids([&](Loop& loop) { DropLast::rewrite(loop, any); }), ElementsAre("mine-lost-stores"));
  EXPECT_THAT(ids([&](Loop& loop) { RunPastTheEnd::rewrite(loop, any); }), ElementsAre("mine-new-stores"));
  EXPECT_THAT(ids([&](Loop& loop) { Reverse::rewrite(loop, any); }), ElementsAre("mine-order"));
  EXPECT_THAT(ids([&](Loop& loop) { LoseTheIndex::rewrite(loop, any); }),
              ElementsAre(testing::StartsWith("mine-invalid-")));
}

TEST(Reduce, KeepsTheSizesThatAFailureNeeds) {
  Finding found = finding_on("axpy", {"trust_the_size i"});
  found.trial.sizes = {{Name("N"), 5000}};
  const StepList steps = builtin_steps_and<TrustTheSize>();
  const Finding reduced = reduce(found, steps).finding;
  EXPECT_THAT(reduced.kernel, testing::HasSubstr("(N = 1)"));
  EXPECT_THAT(reduced.trial.sizes, ElementsAre(Size{Name("N"), 2}));
  EXPECT_TRUE(replay(reduced, steps));
}

// Each has a second fault, which smaller kernels show.
TEST(Reduce, DoesNotSlipToAnotherFailure) {
  const std::map<std::string, std::function<void(Loop&)>> faults = {
      {"mine-crash-killed-signal-6-Aborted",
       [](Loop& loop) { raise(holds_a_loop(loop) ? SIGABRT : SIGKILL); }},
      {"mine-crash-nested",
       [](Loop& loop) { throw std::logic_error(holds_a_loop(loop) ? "nested" : "alone"); }},
      {"mine-lost-stores",
       [](Loop& loop) { loop.hi = holds_a_loop(loop) ? loop.hi - 1 : throw std::bad_cast(); }}};
  for (const auto& [id, fault] : faults) {
    const Finding reduced = reduce(finding_on("matmul", {"mine i"}), with_loop_step("mine", fault)).finding;
    EXPECT_EQ(reduced.cause, id);
    EXPECT_THAT(reduced.kernel, testing::ContainsRegex("for i.*for j"));
    EXPECT_LE(line_count(reduced), 9);
  }
}

TEST(Reduce, IsNotMisledByAWordThatIsAlsoAName) {
  const StepList steps = with_loop_step("mine", [](Loop&) { throw std::logic_error("no total"); });
  const Finding found{.kernel = "kernel k() { out total: i32; for i in 0..4 { total = 1 } }",
                      .steps = {"mine i"}};
  EXPECT_EQ(reduce(found, steps).finding.cause, "mine-crash-total");
}

TEST(Reduce, IgnoresWordsThatDifferFromRunToRun) {
  const StepList steps = with_loop_step("mine", [](Loop&) {
    std::string process = std::to_string(getpid());
    for (char& digit : process) digit += 'a' - '0';
    throw std::logic_error("stuck at file" + process);
  });
  const Finding reduced = reduce(finding_on("dot", {"mine i"}), steps).finding;
  EXPECT_EQ(reduced.cause, "mine-crash-stuck");
  EXPECT_EQ(line_count(reduced), 4);
}

TEST(Reduce, TellsAHangFromASlowCandidate) {
  const StepList steps = with_loop_step("mine", [](Loop& loop) {
    std::this_thread::sleep_for(std::chrono::milliseconds(holds_a_loop(loop) ? 1000000 : 40));
  });
  Finding found{.kind = FailureKind::Hang,
                .kernel = "kernel k() { for i in 0..0 { for j in 0..1 { } } }",
                .steps = {"mine i"}};
  found.trial.limits.hang_seconds = 0.3;
  const Finding reduced = reduce(found, steps).finding;
  EXPECT_EQ(reduced.cause, "mine-hang");
  EXPECT_EQ(reduced.kernel, "kernel reduced() {\n  for i in 0..0 {\n    for j in 0..0 {\n    }\n  }\n}\n");
}

TEST(Reduce, ShrinksABlowUpOfMemory) {
  const StepList steps = with_loop_step("mine", [](Loop&) {
    for (std::vector<std::string> hoard;;) hoard.emplace_back(1U << 20U, 'x');
  });
  Finding found = finding_on("dot", {"mine i"});
  found.kind = FailureKind::OutOfMemory;
  found.trial.limits.memory_bytes = 32U << 20U;
  const Finding reduced = reduce(found, steps).finding;
  EXPECT_EQ(reduced.kind, FailureKind::OutOfMemory);
  EXPECT_EQ(line_count(reduced), 4);
}

TEST(Reduce, StopsWithItsBestSoFar) {
  const StepList steps = builtin_steps_and<DropLast>();
  const Finding found = finding_on("attention", {"drop_last i"});
  std::optional<Finding> best;
  const Reduction reduction = reduce(found, steps,
                                     {.on_smaller = [&](const Finding& smaller) { best = smaller; },
                                      .should_stop = [&] { return best.has_value(); }});
  EXPECT_FALSE(reduction.finished);
  EXPECT_EQ(reduction.finding.kernel, best.value().kernel);
  EXPECT_TRUE(replay(reduction.finding, steps));
  EXPECT_FALSE(reduce(found, steps, {.seconds = 0}).finished);
}

TEST(Reduce, LeavesAFindingThatPasses) {
  const Finding found = finding_on("matmul", {"split i by 2"});
  const Reduction reduction = reduce(found);
  EXPECT_FALSE(reduction.fails);
  EXPECT_EQ(encode(reduction.finding), encode(found));
}

TEST(Causes, NoAnalysisIsBlamedWhenAllAreRight) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Witness witness = Witness::of({.kernel = to_string(generate_kernel(seed))});
    EXPECT_EQ(missed_dependence(witness), "") << witness.kernel;
    EXPECT_EQ(source_of_false_claim(witness, [&] { randomize(witness.kernel, seed, 2); }), "")
        << witness.kernel;
  }
}

TEST(Causes, AFalseClaimIsTracedToItsSource) {
  const Witness witness = Witness::of(finding_on("axpy", {}));
  const Expr i = variable(Name("i"));
  const Scope scope = Scope(witness.kernel).inside(Name("i"), integer(0), integer(9));
  const auto source = [&](const std::function<void(ClaimLog&)>& claim) {
    return source_of_false_claim(witness, [&] { claim(*ClaimLog::current()); });
  };
  EXPECT_EQ(source([&](ClaimLog& log) { log.proofs.push_back({scope, lt(i, integer(9))}); }), "");
  EXPECT_EQ(source([&](ClaimLog& log) { log.proofs.push_back({scope, lt(i, integer(8))}); }), "prover");
  EXPECT_EQ(source([&](ClaimLog& log) { log.simplifications.push_back({scope, i % 6 % 4, i % 4}); }),
            "simplifier-mod");
  EXPECT_EQ(source([&](ClaimLog& log) { log.empty_systems.push_back({{{Affine::variable(0) + 3}}, 1}); }),
            "solver");
}

}  // namespace
}  // namespace nestsmith::fuzz
