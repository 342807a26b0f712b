// A user's program or function as a step.

#include <gmock/gmock.h>
#include <nestsmith/fuzz/finding.h>
#include <nestsmith/fuzz/targets/command_words.h>
#include <nestsmith/fuzz/targets/function_step.h>
#include <nestsmith/fuzz/targets/target.h>
#include <nestsmith/ir/analysis/work_limit.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith::fuzz {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr std::string_view tallies_text = R"(kernel tallies(N = 8) {
  in    key: u8[N]
  inout last: i32[4]
  inout sum: i32[N]
  for i in 0..N {
    last[key[i] & 3] = sum[i]
  }
  for j in 1..N {
    sum[j] = sum[j - 1] + 7
  }
  for k in 0..N parallel {
    sum[k] += 1
  }
})";

// The kernel's text, "unchanged", "refused: REASON" or "KIND: DETAIL".
std::string outcome_of(const StepList& steps, const std::string& script, const Kernel& kernel) {
  try {
    const ScriptResult result = run_script(kernel, {"script", script}, steps);
    if (result.refusal) return "refused: " + result.refusal->reason;
    return result.history.steps.empty() ? "unchanged" : to_string(result.history.kernel());
  } catch (const StepFailure& failure) {
    return fmt::format("{}: {}", name_of(failure.kind), failure.what());
  }
}

std::string outcome_of_command(const std::string& command, const Limits& limits = {},
                               const Kernel& kernel = parse_kernel(tallies_text)) {
  return outcome_of(with_target({}, parse_target("nest:" + command), limits), "target", kernel);
}

std::string outcome_of_function(StepKind kind, const std::string& script) {
  StepList steps;
  steps.add(std::move(kind));
  return outcome_of(steps, script, parse_kernel(tallies_text));
}

TEST(CommandWords, AreQuotedAsInAShell) {
  EXPECT_THAT(command_words(R"( a  'b "c' "d \" \e $f"g\ h '' *)"),
              ElementsAre("a", "b \"c", "d \" \\e $fg h", "", "*"));
  EXPECT_THAT(command_words("a \\\n --b=1\r\n"), ElementsAre("a", "--b=1"));
}

TEST(Target, BadInputIsNamed) {
  for (const auto& [name, words] : std::vector<std::pair<std::string, std::string>>{
           {"cat", "there is no target 'cat'"},
           {"nest: ", "the command is empty"},
           {"nest:cat | cat", "sh -c"},
           {"nest:cat 2>log", "sh -c"},
           {"nest:cat $HOME", "sh -c"},
           {"nest:LEVEL=2 cat", "write env LEVEL=2"},
           {"nest:cat 'open", "within a quote"},
           {"nest:no-such-pass -x", "there is no program 'no-such-pass'"}}) {
    EXPECT_THAT([&name = name] { parse_target(name); }, ThrowsMessage<Error>(HasSubstr(words))) << name;
  }
  EXPECT_EQ(with_target({}, parse_target("self"), {}).kinds().size(), 0);
}

TEST(Target, TheSameKernelInAnyFormHasNotFired) {
  EXPECT_EQ(outcome_of_command("cat"), "unchanged");
  EXPECT_EQ(outcome_of_command(R"(sed -e '1s/^/\xEF\xBB\xBF# mine\r\n/' -e 's/$/  # so\r/')"), "unchanged");
}

TEST(Target, GivesWhatTheCommandPrints) {
  EXPECT_THAT(outcome_of_command("sed 's/+ 7/+ 8/'"), HasSubstr("sum[j - 1] + 8"));
  const Kernel relaxed = parse_kernel(tallies_text).relaxed();
  EXPECT_EQ(outcome_of_command("sed s/relaxed//", {}, relaxed), "unchanged");
  const Kernel assuming =
      parse_kernel(std::string(tallies_text).insert(tallies_text.find('\n'), "\nassume N > 2"));
  EXPECT_EQ(outcome_of_command("sed /assume/d", {}, assuming), "unchanged");
}

TEST(Target, ExitCodeThreeDeclines) {
  EXPECT_EQ(outcome_of_command(R"(sh -c 'printf "\nno stencil\r\nmore" >&2; exit 3')"),
            "refused: no stencil");
  EXPECT_EQ(outcome_of_command("sh -c 'exit 3'"), "refused: it declined");
}

TEST(Target, AnyOtherEndIsAFailure) {
  EXPECT_THAT(outcome_of_command(R"(sh -c 'cat; seq 50 >&2; printf "bad\033\377" >&2; exit 2')"),
              AllOf(StartsWith("crash: the command exited with code 2\n  40\n"), EndsWith("50\n  bad??")));
  EXPECT_THAT(outcome_of_command("sh -c 'kill -KILL $$'"),
              StartsWith("crash: the command was killed by signal 9"));
  EXPECT_EQ(outcome_of_command("true"), "invalid-kernel: the command printed nothing");
  EXPECT_EQ(outcome_of_command("yes"), "invalid-kernel: the command printed more than 16 MiB");
  EXPECT_EQ(outcome_of_command("sleep 100", {.hang_seconds = 0.1}),
            "hang: the command was still running after 0.08 s");
  EXPECT_EQ(outcome_of_command("sleep 100", {.memory_bytes = 1}),
            "out-of-memory: the command took more than 0 MiB");
}

TEST(Target, ABadKernelIsAFailureAndNotARefusal) {
  for (const auto& [edit, words] : std::vector<std::pair<std::string, std::string>>{
           {"$d", "output:"},
           {"s/j - 1/q/", "'q'"},
           {"s/1..N {/1..N vector 4 {/", "loop j cannot be marked 'vector 4'"},
           {"s/i in 0..N {/i in 0..N parallel {/", "parallel"},
           {"s/i32\\[4/i32[5/", "inout last: i32[4] became inout last: i32[5]"},
           {"s/in  *key/inout key/", "arguments changed"},
           {"s/N = 8/N = 9/", "arguments changed"},
           {"1s/ {/ relaxed {/", "became 'relaxed'"}}) {
    EXPECT_THAT(outcome_of_command("sed '" + edit + "'"),
                AllOf(StartsWith("invalid-kernel: "), HasSubstr(words)));
  }
}

TEST(FunctionStep, TakesAnyKindOfResult) {
  const auto drop = [](const Kernel& kernel) { return kernel.with_body({kernel->body[0]}); };
  EXPECT_THAT(outcome_of_function(kernel_step(std::string("drop"), drop), "drop"),
              AllOf(HasSubstr("for i"), Not(HasSubstr("for j"))));
  EXPECT_EQ(
      outcome_of_function(kernel_step("no", [](const Kernel&) { return std::optional<Kernel>(); }), "no"),
      "refused: it declined");
  EXPECT_EQ(outcome_of_function(loop_step("no", [](const Loop&) { return unsupported("too deep"); }), "no j"),
            "refused: too deep");
  EXPECT_THAT([&] { kernel_step("my step", drop); }, ThrowsMessage<Error>(HasSubstr("cannot name a step")));
}

TEST(FunctionStep, BuildsOnOtherStepsUnderNoWorkLimit) {
  const StepKind flip = loop_step(
      "flip", [](const Kernel& kernel, Name loop) { return try_steps(kernel, "reverse " + loop.str()); });
  EXPECT_THAT(outcome_of_function(flip, "flip k"), HasSubstr("sum[N - k - 1] += 1"));
  EXPECT_THAT(outcome_of_function(flip, "flip j"), StartsWith("refused: "));
  const Outline outline(parse_kernel(tallies_text));
  const WorkLimit none(0);
  const auto works = [](const Kernel& kernel) {
    WorkLimit::spend(1);
    return kernel;
  };
  EXPECT_TRUE(kernel_step("work", works).make()->apply(outline));
  EXPECT_THROW(WorkLimit::spend(1), WorkLimitReached);
}

TEST(FunctionStep, AnErrorIsAFailureAndNotARefusal) {
  const auto mistyped = [](Loop loop) {
    loop.hi = loop.hi + real(1);
    return Block{statement(loop)};
  };
  EXPECT_THAT(outcome_of_function(loop_step("mine", mistyped), "mine i"), StartsWith("crash: "));
  EXPECT_THAT(outcome_of_function(loop_step("mine", [](const Loop& loop) { return loop.body; }), "mine i"),
              StartsWith("invalid-kernel: "));
}

TEST(FunctionStep, AnswersForTheMarksThatItAddsAndNoOthers) {
  const StepKind mark = loop_step("mark", [](Loop loop) {
    loop.marks.parallel = true;
    return Block{statement(loop)};
  });
  EXPECT_THAT(outcome_of_function(mark, "mark j"),
              AllOf(StartsWith("invalid-kernel: "), HasSubstr("cannot be marked")));
  EXPECT_THAT(outcome_of_function(mark, "mark i"), StartsWith("invalid-kernel: a mark is wrong"));
  const StepKind collide = loop_step("collide", [](Loop loop) {
    loop.body = substitute(loop.body, loop.var, variable(loop.var) / 2);
    return Block{statement(loop), statement(loop)};
  });
  EXPECT_THAT(outcome_of_function(collide, "collide k"), HasSubstr("for k_2 in 0..N {"));
}

}  // namespace
}  // namespace nestsmith::fuzz
