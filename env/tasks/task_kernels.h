#pragma once
// The kernels of the graded tasks, which are compiled in from env/tasks/kernels/.

#include <nestsmith/env/datasets/splits.h>
#include <nestsmith/kernels/builtin.h>

namespace nestsmith {

inline constexpr int easy_task = 1;
inline constexpr int medium_task = 2;
inline constexpr int hard_task = 3;

// A file opens with comments: its summary, then "# family: ", "# algorithm: ", and a "# chain: " for each
// chain of passes in which each one lets the next pay.
struct TaskKernel {
  BuiltinKernel file;
  std::string_view family;
  std::string_view algorithm;
  std::vector<std::vector<int>> chains;

  [[nodiscard]] Split split() const { return split_of(algorithm); }
  // The easy task has the kernels with one chain, the medium task those with two, and the hard task all.
  [[nodiscard]] bool in_task(int task_id) const {
    return task_id == hard_task || std::ssize(chains) == task_id;
  }
};

// In order of name.
std::span<const TaskKernel> task_kernels();

// Null if there is none of that name.
const TaskKernel* find_task_kernel(std::string_view name);

// Throws Error, which suggests a near name, if there is none.
const TaskKernel& task_kernel(std::string_view name);

// Throws Error unless the task is 1, 2 or 3.
void check_task_id(int task_id);

std::string_view task_description(int task_id);

}  // namespace nestsmith
