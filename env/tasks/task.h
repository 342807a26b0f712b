#pragma once
// The three graded pass-ordering tasks. docs/tasks.md gives the rules.

#include <nestsmith/env/tasks/grading.h>

namespace nestsmith {

inline constexpr int task_stop_action = 15;

// Which episode to play. The seed draws a kernel from the task's, unless one is named.
struct TaskChoice {
  int task_id = hard_task;
  uint64_t seed = 0;
  std::optional<std::string> kernel;  // one of the task's kernels; never a file
  std::optional<Split> split;         // both if empty
};

struct TaskObservation {
  double estimated_cost = 0;  // of the current kernel, in the episode's cost
  double baseline_cost = 0;   // of the kernel that the episode started with
  int64_t num_instructions = 0;
  int64_t num_loops = 0;
  int64_t num_branches = 0;
  int64_t num_functions = 0;  // the kernel itself, and each `fn`
  int64_t loop_depth = 0;
  std::string program_type;
  std::string kernel_name;
  std::vector<int> passes_applied;    // in order, without repeats
  std::vector<int> passes_available;  // those not yet applied; stop is always allowed
  int step_count = 0;
  int max_steps = max_task_steps;
  int task_id = hard_task;
  std::string task_description;
  double improvement_pct = 0;
  std::optional<std::string> last_pass_name;  // "stop" for the stop action
  std::optional<double> grader_score;         // once the episode is done
  double reward = 0;                          // of the last step
  bool done = false;
  std::optional<std::string> error;  // why the episode ended early, if the kernel could not be costed
};

// Bad input throws Error and leaves the episode as it was. A copy is an independent episode, and different
// episodes may run on different threads.
class TaskEpisode {
 public:
  // Cost::Runtime, or Cost::Modelled for exact replay.
  explicit TaskEpisode(Cost cost = Cost::Runtime);

  TaskObservation reset(const TaskChoice& choice = {});
  // Takes a pass, or task_stop_action. At the first step, another `task_id` moves the episode to that task,
  // with the same seed; later it is an error.
  TaskObservation step(int pass_id, std::optional<int> task_id = {});

  [[nodiscard]] bool started() const { return play_.has_value(); }
  // These need an episode that has started.
  [[nodiscard]] TaskObservation observation() const;
  // For each pass, the share of the current modelled cost that it would remove if applied now; 0 for a
  // repeat. Computed on first use for each state.
  [[nodiscard]] const std::vector<double>& synergy_state();
  // The grade that the episode has, or would have if it stopped now.
  [[nodiscard]] double grade() const { return playing().grade(); }
  [[nodiscard]] const Kernel& kernel() const { return playing().kernel; }

 private:
  struct Play {
    TaskChoice choice;
    const TaskKernel* task_kernel;
    const TaskYardstick* yardstick;
    Kernel kernel;
    double cost = 0;
    std::vector<int> actions;
    std::vector<int> applied;
    double reward = 0;
    double total_reward = 0;
    bool done = false;
    std::optional<std::string> error;
    std::vector<double> synergy;

    [[nodiscard]] double grade() const;
  };

  [[nodiscard]] const Play& playing() const;
  [[nodiscard]] Play opening(const TaskChoice& choice) const;
  void advance(Play& play, int pass_id) const;

  Cost cost_;
  std::optional<Play> play_;
};

// The grade of an episode on that task kernel with those actions. Throws Error if they are not an episode.
double grade(std::string_view task_kernel, std::span<const int> actions, Cost cost = Cost::Runtime);

}  // namespace nestsmith
