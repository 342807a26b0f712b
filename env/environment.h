#pragma once
// Episodes: an agent changes a kernel one action at a time, and is rewarded by the drop in its cost.
// A call that throws leaves the episode as it was. An environment is for one thread at a time; its forks are
// independent of it.

#include <nestsmith/env/actions/action_space.h>
#include <nestsmith/env/observe/spaces.h>
#include <nestsmith/env/rewards.h>
#include <nestsmith/env/state.h>

namespace nestsmith {

// From a call that needs an episode before the first reset, and from a step after the episode's end.
class NoEpisode : public Error {
 public:
  using Error::Error;
};

// From a lookup of an action, observation or reward space. The message suggests a near name.
class UnknownSpace : public Error {
 public:
  using Error::Error;
};

const ActionSpace& find_action_space(std::string_view name);
const ObservationSpace& find_observation_space(std::string_view id);
const RewardSpace& find_reward_space(std::string_view id);

inline constexpr int most_runtime_observations = 10'000;

struct EnvSettings {
  const ActionSpace* action_space = &pass_order_space();  // a change waits for the next reset
  const ObservationSpace* observation_space = nullptr;    // what reset and step give by default; may be null
  const RewardSpace* reward_space = &find_reward_space("Runtime");  // likewise
  int runtime_observation_count = 1;
  // If not, every state is costed afresh, however often it has been seen.
  bool cached = true;
};

// What a step is to compute in place of the default spaces. Either may be left out.
struct Wanted {
  std::optional<std::vector<const ObservationSpace*>> observations;
  std::optional<std::vector<const RewardSpace*>> rewards;
};

struct StepResult {
  // One for each space that was wanted; or else the default space's, if there is one.
  std::vector<Value> observations;
  std::vector<double> rewards;
  bool done = false;
  bool action_had_no_effect = true;
  std::string refusal;  // why the last action that was refused is not allowed
  // If there is an error, the episode is over, with each space's default observation and error reward.
  std::string error_type, error_details;
};

struct ValidationResult {
  EnvState state;
  double walltime = 0;
  bool reward_validated = false;  // only a deterministic reward is
  bool benchmark_semantics_validated = false;
  bool actions_replay_failed = false;
  bool reward_validation_failed = false;
  bool benchmark_semantics_validation_failed = false;
  std::vector<std::string> errors;

  [[nodiscard]] bool okay() const {
    return !actions_replay_failed && !reward_validation_failed && !benchmark_semantics_validation_failed;
  }
};

class Episode;

class Environment {
 public:
  explicit Environment(Benchmark benchmark, EnvSettings settings = {});
  Environment(Environment&&) noexcept;
  Environment& operator=(Environment&&) noexcept;
  ~Environment();

  [[nodiscard]] const EnvSettings& settings() const { return settings_; }
  // Throws Error for a count that is out of range.
  void configure(const EnvSettings& settings);

  // The episode's; before the first reset, the one that is to come.
  [[nodiscard]] const Benchmark& benchmark() const;
  [[nodiscard]] const ActionSpace& action_space() const;
  // The change waits for the next reset.
  void set_benchmark(Benchmark benchmark) { next_benchmark_ = std::move(benchmark); }

  // Gives the default observation, if there is a default space.
  std::optional<Value> reset() { return reset(next_benchmark_, settings_); }
  std::optional<Value> reset(const Benchmark& benchmark, const EnvSettings& settings);
  StepResult step(int action, const Wanted& wanted = {}) { return multistep({&action, 1}, wanted); }
  // Takes the actions up to the first "stop", then observes once.
  StepResult multistep(std::span<const int> actions, const Wanted& wanted = {});
  // Ends the episode, and forgets it.
  void close();

  // Has it been reset, and not ended since?
  [[nodiscard]] bool in_episode() const;
  [[nodiscard]] Environment fork() const;

  // These need a reset, but still answer once the episode has ended.
  [[nodiscard]] const Kernel& kernel() const;
  [[nodiscard]] const ActionMask& action_mask();
  // What the action would do now, as a line of a script; empty if the kernel has no such target.
  [[nodiscard]] std::string step_text(int action);
  [[nodiscard]] Value observe(const ObservationSpace& space);
  // The reward since that space was last read, by this call or by a step. Throws CostError.
  double reward(const RewardSpace& space);
  [[nodiscard]] std::string ir_sha1() const;
  // The steps that changed the kernel, one to a line.
  [[nodiscard]] std::string script() const;

  // Before the first reset, these are empty.
  [[nodiscard]] std::span<const int> actions() const;
  [[nodiscard]] std::optional<double> episode_reward() const;
  [[nodiscard]] double episode_walltime() const;
  [[nodiscard]] EnvState state() const;

  // Takes the state's actions from where the episode is. With none open, resets to its benchmark first.
  StepResult apply(const EnvState& state);
  // Replays the state in an episode of its own, and checks its reward and the kernel's outputs.
  [[nodiscard]] ValidationResult validate(const EnvState& state) const;

 private:
  struct Start;

  [[nodiscard]] Episode& episode() const;
  [[nodiscard]] Value observe_in(const Episode& episode, const ObservationSpace& space,
                                 const EnvSettings& settings);
  [[nodiscard]] Benchmark benchmark_for(const EnvState& state) const;

  EnvSettings settings_;
  Benchmark next_benchmark_;
  std::shared_ptr<const Start> start_;  // of the last episode, which the next may share
  std::unique_ptr<Episode> episode_;
  std::unique_ptr<ScratchFolder> scratch_;
};

}  // namespace nestsmith
