#include <gmock/gmock.h>
#include <nestsmith/env/datasets.h>
#include <nestsmith/env/environment.h>
#include <nestsmith/ir/text/parse.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/transforms/passes/passes.h>
#include <nestsmith/transforms/script.h>
#include <rapidcheck/gtest.h>

namespace nestsmith {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Environment rewarded_by(std::string_view reward, const Benchmark& benchmark,
                        const ActionSpace& space = pass_order_space()) {
  Environment env(benchmark, {&space, nullptr, &find_reward_space(reward)});
  env.reset();
  return env;
}

Benchmark wasteful() {
  return {"memory://wasteful", parse_kernel(R"(kernel wasteful(N = 64) {
    in A: i32[N]; out B: i32[N]
    for i in 0..N { let unused = i32(i) * 7; B[i] = A[i] + (2 + 3) }
  })")};
}

TEST(Environment, ARewardIsTheDropInCost) {
  Environment env = rewarded_by("IrInstructionCount", wasteful());
  const int64_t first = ir_instruction_count(env.kernel());
  const StepResult folded = env.step(pass_id("constant_folding"));
  EXPECT_FALSE(folded.done);
  EXPECT_FALSE(folded.action_had_no_effect);
  EXPECT_GE(folded.rewards.at(0), 2);
  EXPECT_EQ(folded.rewards.at(0), first - ir_instruction_count(env.kernel()));

  const StepResult again = env.step(pass_id("constant_folding"));
  EXPECT_TRUE(again.action_had_no_effect);
  EXPECT_THAT(again.rewards, ElementsAre(0));
  EXPECT_EQ(env.episode_reward(), folded.rewards[0]);
  EXPECT_EQ(env.script(), "constant_folding\n");
  EXPECT_EQ(env.state().commandline, "constant_folding; constant_folding");
}

TEST(Environment, ReplayingAPipelineEarnsItsThreshold) {
  for (const auto& [id, pipeline] :
       {std::pair("ModelledCostO3", o3_pipeline()), {"ObjectTextSizeOz", oz_pipeline()}}) {
    Environment env = rewarded_by(id, find_benchmark("matmul"));
    EXPECT_EQ(env.multistep(pipeline).rewards.at(0), find_reward_space(id).success_threshold()) << id;
  }
}

TEST(Environment, OzGrowsNoBuiltInKernel) {
  for (const std::string& uri : dataset_named("small-v0").benchmark_uris()) {
    const Benchmark benchmark = find_benchmark(uri);
    for (const Cost cost : {Cost::IrInstructionCount, Cost::ObjectTextSize})
      EXPECT_LE(benchmark.baseline(cost, Baseline::Oz), benchmark.baseline(cost, Baseline::O0)) << uri;
  }
}

TEST(Environment, ReadingARewardTakesItFromTheEpisode) {
  Environment env = rewarded_by("IrInstructionCount", wasteful());
  const RewardSpace& share = find_reward_space("IrInstructionCountNorm");
  const auto first = static_cast<double>(ir_instruction_count(env.kernel()));
  const StepResult result =
      env.step(pass_id("constant_folding"), {.rewards = std::vector<const RewardSpace*>()});
  EXPECT_TRUE(result.rewards.empty());
  const double drop = first - static_cast<double>(ir_instruction_count(env.kernel()));
  EXPECT_EQ(env.reward(share), drop / first);
  EXPECT_EQ(env.reward(share), 0);
  EXPECT_EQ(env.reward(*env.settings().reward_space), drop);
  EXPECT_EQ(env.episode_reward(), 0);
}

TEST(Environment, BadCallsLeaveTheEpisodeAsItWas) {
  Environment env(wasteful(), {.reward_space = &find_reward_space("IrInstructionCount")});
  EXPECT_THROW(env.step(0), NoEpisode);
  env.reset();
  const Kernel start = env.kernel();
  EXPECT_THAT([&] { env.multistep(std::array{pass_id("constant_folding"), 16}); },
              ThrowsMessage<Error>(HasSubstr("no action 16")));
  EXPECT_THROW(env.step(-1), Error);
  EXPECT_THAT([&] { env.apply({"matmul", {}, 0, "constant_folding; vectorisation"}); },
              ThrowsMessage<Error>(HasSubstr("did you mean 'vectorization'")));
  EXPECT_THROW(env.reset(find_benchmark("matmul"), {.runtime_observation_count = 0}), Error);
  EXPECT_THAT([] { find_reward_space("Runtim"); }, ThrowsMessage<UnknownSpace>(HasSubstr("'Runtime'")));
  EXPECT_EQ(env.kernel(), start);
  EXPECT_TRUE(env.actions().empty());

  EXPECT_TRUE(env.step(pass_order_space().stop()).done);
  EXPECT_THAT([&] { env.step(0); }, ThrowsMessage<NoEpisode>(HasSubstr("has ended")));
  EXPECT_THAT(env.actions(), ElementsAre(15));
}

TEST(Environment, CommandLinesReadAsPeopleTypeThem) {
  for (const char* typed : {"alias_analysis; vectorization", " -alias_analysis  -vectorization",
                            "alias_analysis,vectorization;\r\n"})
    EXPECT_THAT(pass_order_space().from_string(typed), ElementsAre(13, 4)) << typed;
  EXPECT_THAT(schedule_space().from_string("split  L0 by 8 ;stop"), ElementsAre(1, 456));
}

TEST(Environment, ANewBenchmarkWaitsForTheReset) {
  Environment env = rewarded_by("IrInstructionCount", wasteful());
  env.set_benchmark(find_benchmark("dot"));
  EXPECT_EQ(env.state().benchmark, "memory://wasteful");
  EXPECT_EQ(env.kernel()->name.text(), "wasteful");
  env.reset();
  EXPECT_EQ(env.kernel()->name.text(), "dot");
}

TEST(Environment, AnErrorEndsTheEpisodeAndTakesBackItsRewards) {
  const Benchmark faulty("memory://faulty", parse_kernel(R"(kernel faulty(N = 8) {
    in A: i32[N]; out B: i32[N]
    for i in 0..N { B[i] = A[i + 1] + (2 + 3) }
  })"));
  Environment env = rewarded_by("IrInstructionCount", faulty);
  const double earned = env.step(pass_id("constant_folding")).rewards.at(0);
  ASSERT_GT(earned, 0);
  const ObservationSpace& runtime = find_observation_space("Runtime");
  const StepResult result = env.step(pass_id("register_allocation"), {.observations = {{&runtime}}});
  EXPECT_TRUE(result.done);
  EXPECT_EQ(result.error_type, "Fault");
  EXPECT_THAT(result.observations, ElementsAre(runtime.default_value));
  EXPECT_THAT(result.rewards, ElementsAre(-earned));
  EXPECT_EQ(env.episode_reward(), 0);

  env.reset(wasteful(), env.settings());
  EXPECT_FALSE(env.step(0).done);
}

TEST(Environment, ValidationNamesWhatIsWrong) {
  Environment env = rewarded_by("IrInstructionCount", wasteful());
  env.step(pass_id("constant_folding"));
  EnvState state = env.state();
  const ValidationResult good = env.validate(state);
  EXPECT_TRUE(good.okay() && good.reward_validated && good.benchmark_semantics_validated);

  state.reward = state.reward.value_or(0) + 1;
  EXPECT_TRUE(env.validate(state).reward_validation_failed);
  state.commandline = "no_such_pass";
  EXPECT_TRUE(env.validate(state).actions_replay_failed);
  EXPECT_TRUE(env.validate({"no_such_kernel", {}, 0, ""}).actions_replay_failed);
  EXPECT_TRUE(env.validate({"axpy", {}, 0, "stop; vectorization"}).actions_replay_failed);
  // The actions of the other space are recognised.
  EXPECT_TRUE(env.validate({"axpy", {}, 0, "vectorize L0; stop"}).okay());
  // A measured reward is never compared.
  EXPECT_FALSE(rewarded_by("Runtime", wasteful()).validate(env.state()).reward_validated);
}

RC_GTEST_PROP(EnvironmentProperty, ForksAndReplaysMatchExactly, ()) {
  Random random(*rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()));
  const ActionSpace& space = *random.pick(action_spaces());
  const Benchmark benchmark = dataset_named(random.percent(50) ? "small-v0" : "generator://nests-v0")
                                  .random_benchmark(random.below(1000));
  const RewardSpace* reward = &reward_spaces()[random.below(reward_spaces().size())];
  while (!reward->deterministic()) reward = &reward_spaces()[random.below(reward_spaces().size())];
  RC_LOG() << benchmark.uri() << ' ' << reward->id << '\n';

  // Without the cache, agreement means that the costs themselves repeat.
  const EnvSettings settings{&space, &find_observation_space("Autophase"), reward, 1, false};
  Environment env(benchmark, settings);
  env.reset();
  std::vector<Environment> forks;
  for (int steps = 0; steps < 5 && env.in_episode(); ++steps) {
    if (random.percent(30)) forks.push_back(env.fork());
    // Forks never ask for the mask, and some actions lie outside it.
    auto action = static_cast<int>(random.below(space.stop()));
    for (int tries = 0; tries < 60 && env.action_mask()[action] == 0; ++tries)
      action = static_cast<int>(random.below(space.stop()));
    RC_LOG() << space.flags[action] << '\n';
    const StepResult result = env.step(action);
    for (Environment& fork : forks) {
      const StepResult same = fork.step(action);
      RC_ASSERT(same.rewards == result.rewards);
      RC_ASSERT(static_cast<bool>(same.observations == result.observations));
      RC_ASSERT(same.action_had_no_effect == result.action_had_no_effect);
    }
  }
  forks.emplace_back(find_benchmark("dot"), settings);
  forks.back().apply(read_states({"states", states_to_csv(std::array{env.state()})}).at(0));
  for (const Environment& other : forks) {
    RC_ASSERT(other.ir_sha1() == env.ir_sha1());
    RC_ASSERT(static_cast<bool>(other.episode_reward() == env.episode_reward()));
  }
  const Kernel start = space.start(benchmark.kernel())->kernel();
  RC_ASSERT(transform(start, env.script()) == env.kernel());
}

}  // namespace
}  // namespace nestsmith
