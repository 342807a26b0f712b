// The environment, with spaces by name. nestsmith.compiler_env puts CompilerGym's views on it.

#include <nestsmith/env/environment.h>

#include "guarded.h"
#include "spaces.h"

namespace nestsmith::python {
namespace {

using SharedEnvironment = Guarded<Environment>;
using SpaceNames = std::optional<std::vector<std::string>>;

template <class Space>
std::optional<std::vector<const Space*>> spaces_named(const SpaceNames& names,
                                                      const Space& (*find)(std::string_view)) {
  if (!names) return std::nullopt;
  std::vector<const Space*> spaces;
  for (const std::string& name : *names) spaces.push_back(&find(name));
  return spaces;
}

nb::tuple take_actions(SharedEnvironment& shared, nb::handle numbers, const SpaceNames& observation_ids,
                       const SpaceNames& reward_ids) {
  const std::vector<int> actions = actions_of(numbers);
  const Wanted wanted{spaces_named(observation_ids, find_observation_space),
                      spaces_named(reward_ids, find_reward_space)};
  const StepResult result = shared.use([&](Environment& env) { return env.multistep(actions, wanted); });
  nb::list observations;
  for (const Value& value : result.observations) observations.append(to_python(value));
  nb::dict info;
  info["action_had_no_effect"] = result.action_had_no_effect;
  info["new_action_space"] = false;
  if (!result.refusal.empty()) info["refusal"] = result.refusal;
  if (!result.error_type.empty()) {
    info["error_type"] = result.error_type;
    info["error_details"] = result.error_details;
  }
  return nb::make_tuple(observations, result.rewards, result.done, info);
}

void make_settings(EnvSettings* place, std::string_view action_space,
                   const std::optional<std::string>& observation_space,
                   const std::optional<std::string>& reward_space, int runtime_observation_count,
                   bool cached) {
  new (place) EnvSettings{&find_action_space(action_space),
                          observation_space ? &find_observation_space(*observation_space) : nullptr,
                          reward_space ? &find_reward_space(*reward_space) : nullptr,
                          runtime_observation_count, cached};
}

void configure_environment(SharedEnvironment& shared, const Benchmark& benchmark,
                           const EnvSettings& settings) {
  shared.use([&](Environment& env) {
    env.configure(settings);
    env.set_benchmark(benchmark);
  });
}

// The old episode and its settings stay unless the new one starts.
nb::object start_episode(SharedEnvironment& shared, const Benchmark& benchmark, const EnvSettings& settings) {
  const std::optional<Value> observation =
      shared.use([&](Environment& env) { return env.reset(benchmark, settings); });
  return observation ? to_python(*observation) : nb::none();
}

nb::object allowed_actions(SharedEnvironment& shared) {
  const ActionMask mask = shared.use(&Environment::action_mask);
  return new_array(Type::Bool, std::array<int64_t, 1>{std::ssize(mask)}, mask.data());
}

nb::dict validation_fields(SharedEnvironment& shared, const EnvState& state) {
  const ValidationResult result = shared.use([&](Environment& env) { return env.validate(state); });
  nb::dict fields;
  fields["walltime"] = result.walltime;
  fields["reward_validated"] = result.reward_validated;
  fields["benchmark_semantics_validated"] = result.benchmark_semantics_validated;
  fields["actions_replay_failed"] = result.actions_replay_failed;
  fields["reward_validation_failed"] = result.reward_validation_failed;
  fields["benchmark_semantics_validation_failed"] = result.benchmark_semantics_validation_failed;
  fields["errors"] = result.errors;
  return fields;
}

}  // namespace

void bind_environment(nb::module_& module) {
  nb::class_<EnvSettings>(module, "Settings")
      .def("__init__", make_settings, "action_space"_a, "observation_space"_a.none(), "reward_space"_a.none(),
           "runtime_observation_count"_a, "cached"_a);
  const auto method = [](auto work) { return guarded<Environment>(work); };
  nb::class_<SharedEnvironment>(module, "Environment")
      .def("__init__",
           [](SharedEnvironment* place, Benchmark benchmark) {
             new (place) SharedEnvironment(Environment(std::move(benchmark)));
           })
      .def("configure", configure_environment)
      .def("reset", start_episode)
      .def("multistep", take_actions, "actions"_a, "observation_spaces"_a.none(), "reward_spaces"_a.none())
      .def("close", method(&Environment::close))
      .def(
          "fork",
          [](SharedEnvironment& shared) { return new SharedEnvironment(shared.use(&Environment::fork)); },
          nb::rv_policy::take_ownership)
      .def("action_mask", allowed_actions)
      .def("step_text",
           [](SharedEnvironment& shared, nb::handle number) {
             const int action = action_of(number);
             return shared.use([&](Environment& env) { return env.step_text(action); });
           })
      .def("observe",
           [](SharedEnvironment& shared, std::string_view id) {
             return to_python(
                 shared.use([&](Environment& env) { return env.observe(find_observation_space(id)); }));
           })
      .def("reward",
           [](SharedEnvironment& shared, std::string_view id) {
             return shared.use([&](Environment& env) { return env.reward(find_reward_space(id)); });
           })
      .def("validate", validation_fields)
      .def_prop_ro("in_episode", method(&Environment::in_episode))
      .def_prop_ro("benchmark", method(&Environment::benchmark), nb::rv_policy::move)
      .def_prop_ro("action_space", method([](Environment& env) { return env.action_space().name; }))
      .def_prop_ro("kernel", method(&Environment::kernel), nb::rv_policy::move)
      .def_prop_ro("script", method(&Environment::script))
      .def_prop_ro("actions", method([](Environment& env) {
                     return std::vector(env.actions().begin(), env.actions().end());
                   }))
      .def_prop_ro("episode_reward", method(&Environment::episode_reward))
      .def_prop_ro("state", method(&Environment::state), nb::rv_policy::move);
}

}  // namespace nestsmith::python
