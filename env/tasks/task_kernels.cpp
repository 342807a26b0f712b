#include <fmt/core.h>
#include <nestsmith/env/tasks/task_kernels.h>
#include <nestsmith/transforms/passes/passes.h>

#include <algorithm>
#include <sstream>

namespace nestsmith {
namespace {

constexpr auto task_kernel_files = std::to_array<BuiltinKernel>({
#include "task_kernel_files.inc"
});

constexpr auto task_descriptions = std::to_array<std::string_view>({
    "Easy: this kernel has one chain of passes in which each lets the next pay. Apply it in order, add the "
    "passes that pay on their own, and stop.",
    "Medium: this kernel has two chains of passes in which each lets the next pay. Apply each in order, add "
    "the passes that pay on their own, and stop.",
    "Hard: this kernel is from any of the seven families. Make it as fast as the best known order does, in "
    "as few passes, and stop.",
});

std::vector<std::vector<int>> chains_in(const BuiltinKernel& file) {
  std::vector<std::vector<int>> chains;
  for (const std::string_view line : file.lines_after("# chain: ")) {
    std::vector<int>& chain = chains.emplace_back();
    std::istringstream names{std::string(line)};
    for (std::string name; names >> name;) chain.push_back(pass_id(name));
  }
  return chains;
}

}  // namespace

std::span<const TaskKernel> task_kernels() {
  static const std::vector<TaskKernel> all = [] {
    std::vector<TaskKernel> kernels;
    for (const BuiltinKernel& file : task_kernel_files) {
      kernels.push_back({file, file.lines_after("# family: ").at(0), file.lines_after("# algorithm: ").at(0),
                         chains_in(file)});
    }
    return kernels;
  }();
  return all;
}

const TaskKernel* find_task_kernel(std::string_view name) {
  const auto all = task_kernels();
  const auto found = std::ranges::find(all, name, [](const TaskKernel& kernel) { return kernel.file.name; });
  return found == all.end() ? nullptr : &*found;
}

const TaskKernel& task_kernel(std::string_view name) {
  if (const TaskKernel* found = find_task_kernel(name)) return *found;
  std::array<std::string_view, task_kernel_files.size()> names;
  std::ranges::transform(task_kernel_files, names.begin(), &BuiltinKernel::name);
  throw Error(fmt::format("no task kernel is called '{}'{}", name, suggestion(name, names)));
}

void check_task_id(int task_id) {
  if (task_id < easy_task || task_id > hard_task) {
    throw Error(fmt::format("task_id must be 1 (easy), 2 (medium) or 3 (hard), not {}", task_id));
  }
}

std::string_view task_description(int task_id) {
  check_task_id(task_id);
  return task_descriptions[task_id - easy_task];
}

}  // namespace nestsmith
