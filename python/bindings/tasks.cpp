// The graded tasks. Results are the fields of the dataclasses in nestsmith.tasks.

#include <fmt/core.h>
#include <nestsmith/env/tasks/task.h>

#include "guarded.h"
#include "spaces.h"

namespace nestsmith::python {
namespace {

using SharedTask = Guarded<TaskEpisode>;

Cost task_cost_named(std::string_view name) {
  if (name == "runtime") return Cost::Runtime;
  if (name == "modelled") return Cost::Modelled;
  throw Error(fmt::format("there is no cost '{}', only runtime and modelled", name));
}

nb::dict task_observation_fields(const TaskObservation& seen) {
  nb::dict fields;
  fields["estimated_cost"] = seen.estimated_cost;
  fields["baseline_cost"] = seen.baseline_cost;
  fields["num_instructions"] = seen.num_instructions;
  fields["num_loops"] = seen.num_loops;
  fields["num_branches"] = seen.num_branches;
  fields["num_functions"] = seen.num_functions;
  fields["loop_depth"] = seen.loop_depth;
  fields["program_type"] = seen.program_type;
  fields["kernel_name"] = seen.kernel_name;
  fields["passes_applied"] = seen.passes_applied;
  fields["passes_available"] = seen.passes_available;
  fields["step_count"] = seen.step_count;
  fields["max_steps"] = seen.max_steps;
  fields["task_id"] = seen.task_id;
  fields["task_description"] = seen.task_description;
  fields["improvement_pct"] = seen.improvement_pct;
  fields["last_pass_name"] = seen.last_pass_name;
  fields["grader_score"] = seen.grader_score;
  fields["reward"] = seen.reward;
  fields["done"] = seen.done;
  fields["error"] = seen.error;
  return fields;
}

// The observation's fields, and a copy of the episode from which its synergy_state can be computed later.
template <class Move>
nb::tuple observed_after(SharedTask& shared, const Move& move) {
  auto [seen, copy] = shared.use([&](TaskEpisode& episode) {
    TaskObservation observation = move(episode);
    return std::pair(std::move(observation), episode);
  });
  return nb::make_tuple(task_observation_fields(seen),
                        nb::cast(new SharedTask(std::move(copy)), nb::rv_policy::take_ownership));
}

int task_id_of(nb::handle number) { return scalar_of(number, Type::I32, "task_id").as<int>(); }

nb::tuple reset_task(SharedTask& shared, nb::handle task_id, uint64_t seed, std::optional<std::string> kernel,
                     const std::optional<std::string>& split) {
  const TaskChoice choice{task_id_of(task_id), seed, std::move(kernel),
                          split ? std::optional(split_named(*split)) : std::nullopt};
  return observed_after(shared, [&](TaskEpisode& episode) { return episode.reset(choice); });
}

nb::tuple step_task(SharedTask& shared, nb::handle pass_id, nb::handle task_id) {
  const int action = action_of(pass_id);
  const std::optional<int> task = task_id.is_none() ? std::nullopt : std::optional(task_id_of(task_id));
  return observed_after(shared, [&](TaskEpisode& episode) { return episode.step(action, task); });
}

nb::list task_kernel_rows() {
  nb::list rows;
  for (const TaskKernel& kernel : task_kernels()) {
    nb::list tasks;
    for (const int task : {easy_task, medium_task, hard_task}) {
      if (kernel.in_task(task)) tasks.append(task);
    }
    rows.append(nb::make_tuple(kernel.file.name, kernel.file.summary(), kernel.family,
                               kernel.split() == Split::Train ? "train" : "test", tasks));
  }
  return rows;
}

nb::tuple yardstick_row(std::string_view kernel, std::string_view cost) {
  const TaskYardstick found =
      without_gil([&] { return yardstick(task_kernel(kernel), task_cost_named(cost)); });
  return nb::make_tuple(found.baseline_cost, found.best_cost, found.best_order, found.shortest_order);
}

}  // namespace

void bind_tasks(nb::module_& module) {
  nb::class_<SharedTask>(module, "TaskEpisode")
      .def("__init__",
           [](SharedTask* place, std::string_view cost) {
             new (place) SharedTask(TaskEpisode(task_cost_named(cost)));
           })
      .def("reset", reset_task, "task_id"_a, "seed"_a, "kernel"_a.none(), "split"_a.none())
      .def("step", step_task, "pass_id"_a, "task_id"_a.none())
      .def(
          "fork", [](SharedTask& shared) { return new SharedTask(shared.use(std::identity())); },
          nb::rv_policy::take_ownership)
      .def("synergy_state", guarded<TaskEpisode>(&TaskEpisode::synergy_state))
      .def("grade", guarded<TaskEpisode>(&TaskEpisode::grade))
      .def("kernel", guarded<TaskEpisode>(&TaskEpisode::kernel));
  module.attr("STOP") = task_stop_action;
  module.def("task_kernels", task_kernel_rows);
  module.def("yardstick", yardstick_row);
  module.def("grade", [](std::string_view kernel, nb::handle numbers, std::string_view cost) {
    const std::vector<int> actions = actions_of(numbers);
    return without_gil([&] { return grade(kernel, actions, task_cost_named(cost)); });
  });
}

}  // namespace nestsmith::python
