#include <gmock/gmock.h>
#include <nestsmith/env/actions/action_space.h>
#include <nestsmith/env/actions/moves.h>
#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/kernels/builtin.h>
#include <nestsmith/transforms/script.h>

#include <set>

namespace nestsmith {
namespace {

using testing::HasSubstr;

std::unique_ptr<Position> after_actions(std::string_view kernel, std::string_view flags) {
  std::unique_ptr<Position> position = schedule_space().start(builtin_kernel(kernel).kernel());
  for (const int action : schedule_space().from_string(flags)) {
    const Result<Applied> applied = position->take(action);
    EXPECT_TRUE(applied) << schedule_space().flags[action] << ": " << applied.error().reason;
  }
  return position;
}

std::unique_ptr<Position> start_on(const std::string& body) {
  return schedule_space().start(
      parse_kernel("kernel k(N = 9) { inout A: i32[N, N]; inout B: i32[N]\n" + body + "}"));
}

bool is_offered(Position& position, std::string_view flag) {
  return position.mask()[schedule_space().action_named(flag)] != 0;
}

// If this fails, trained agents and stored states no longer mean what they did: the Gymnasium id needs a new
// version.
TEST(Schedule, IndicesMeanWhatTheDocsSay) {
  const std::string docs = Source::read("docs/environment.md").text;
  const ActionSpace& space = schedule_space();
  ASSERT_EQ(space.size(), 16 * 28 + 8 + 1);
  for (size_t move = 0; move < loop_moves().size(); ++move)
    EXPECT_THAT(docs, HasSubstr(fmt::format("| {} | `{}` |", move, loop_moves()[move].rule.line)));
  for (int action = 16 * 28; action < space.size(); ++action)
    EXPECT_THAT(docs, HasSubstr(fmt::format("| {} | `{}` |", action, space.flags[action])));
  EXPECT_EQ(space.flags[2 * 28 + 6], "interchange L2.OUTER L2");
}

TEST(Schedule, SlotsAndRolesBecomeNames) {
  const std::unique_ptr<Position> position =
      after_actions("matmul", "interchange L2.OUTER L2; unroll_jam L0 by 4");
  EXPECT_EQ(position->kernel(),
            transform(builtin_kernel("matmul").kernel(), "interchange j k; unroll_jam i by 4"));
  EXPECT_EQ(position->step_text(schedule_space().action_named("cache L0.READ1 at L0")), "cache A at i");
  EXPECT_EQ(position->step_text(schedule_space().action_named("fuse L15 L15.NEXT")), "");
}

TEST(Schedule, AnIllegalStepIsMaskedAndExplained) {
  const std::unique_ptr<Position> position = after_actions("prefix_sum", "");
  const Kernel before = position->kernel();
  const auto last_loop = Outline(before).loops().size() - 1;
  const std::string flag = fmt::format("vectorize L{}", last_loop);
  EXPECT_FALSE(is_offered(*position, flag));
  const Result<Applied> applied = position->take(schedule_space().action_named(flag));
  ASSERT_FALSE(applied);
  EXPECT_EQ(applied.error().kind, Refusal::Kind::Illegal);
  EXPECT_EQ(position->kernel(), before);
}

TEST(Schedule, AStepLiftsTheRefusalsThatItMends) {
  const auto lifts = [](const std::string& body, std::string_view mend, std::string_view wanted) {
    const std::unique_ptr<Position> position = start_on(body);
    return !is_offered(*position, wanted) && position->take(schedule_space().action_named(mend)) &&
           is_offered(*position, wanted);
  };
  EXPECT_TRUE(lifts("for i in 1..N { for j in 0..N - 1 { A[i, j] = A[i - 1, j + 1] } }",
                    "skew L1 by 1 along L1.OUTER", "interchange L1.OUTER L1"));
  EXPECT_TRUE(lifts("for i in 0..N { B[i] = 1 }\nfor j in 0..N - 1 { A[0, j] = B[j + 1] }", "shift L1 by 1",
                    "fuse L0 L0.NEXT"));
  EXPECT_TRUE(lifts("for i in 1..N { A[0, i] = 1; B[i] = B[i - 1] }", "distribute L0", "vectorize L0"));
  EXPECT_TRUE(lifts("for i in 0..N { tmp s: i32; s = 0; for j in 0..N { s += A[j, i] }\nB[i] = s }",
                    "expand L0.LOCAL along L0", "interchange L1.OUTER L1"));
}

TEST(Schedule, AStepWithdrawsTheOffersThatItSpoils) {
  const auto spoils = [](const std::string& body, std::string_view step, std::string_view offer) {
    const std::unique_ptr<Position> position = start_on(body);
    return is_offered(*position, offer) && position->take(schedule_space().action_named(step)) &&
           !is_offered(*position, offer);
  };
  // A cell is in the tail for one i, and in a whole group for a later one.
  EXPECT_TRUE(
      spoils("for i in 0..N { for j in 0..i { B[j] = A[i, j] } }", "split L1 by 4", "unroll_jam L0 by 2"));
  EXPECT_TRUE(spoils("for i in 0..N { for j in i..N { B[j] = A[i, j] } }", "unroll L1 by 2",
                     "interchange L1.OUTER L1"));
  EXPECT_TRUE(spoils("for i in 1..N { for j in 0..N { A[i, j] = A[i - 1, j] } }", "interchange L1.OUTER L1",
                     "vectorize L1"));
}

// The mask reasons from facts that it carries along, and the steps from the kernel alone.
TEST(Schedule, EveryOfferedLoopStepApplies) {
  const ActionSpace& space = schedule_space();
  const int loop_actions = space.stop() - static_cast<int>(kernel_moves().size());
  std::vector<Kernel> kernels;
  for (const BuiltinKernel& builtin : builtin_kernels()) kernels.push_back(builtin.kernel());
  for (uint64_t seed = 0; seed < 60; ++seed) kernels.push_back(generate_kernel(seed));
  std::set<size_t> moves_taken;
  Random random(1);
  for (const Kernel& kernel : kernels) {
    const std::unique_ptr<Position> position = space.start(random.percent(30) ? kernel.relaxed() : kernel);
    for (int steps = 0; steps < 8; ++steps) {
      std::vector<int> offered;
      for (int action = 0; action < loop_actions; ++action) {
        if (position->mask()[action] != 0) offered.push_back(action);
      }
      if (offered.empty()) break;
      for (int tries = 0; tries < 5; ++tries) {
        const int action = random.pick(offered);
        const Result<Applied> applied = position->fork()->take(action);
        ASSERT_TRUE(applied) << position->kernel() << position->step_text(action) << ": "
                             << applied.error().reason;
        moves_taken.insert(action % loop_moves().size());
      }
      std::ignore = position->take(random.pick(offered));
    }
  }
  EXPECT_GE(moves_taken.size(), 24);
}

}  // namespace
}  // namespace nestsmith
