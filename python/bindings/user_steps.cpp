#include "user_steps.h"

#include <nestsmith/fuzz/failure.h>
#include <nestsmith/fuzz/targets/foreign_result.h>
#include <nestsmith/fuzz/targets/function_step.h>
#include <unistd.h>

#include <algorithm>

namespace nestsmith::python {
namespace {

// A signal's handler runs in whatever Python code comes next, and that may be the code around a fork.
std::exception_ptr& raised_around_fork() {
  thread_local std::exception_ptr raised;
  return raised;
}

void call_in_steps_module(const char* function) {
  try {
    nb::module_::import_("nestsmith.steps").attr(function)();
  } catch (const nb::python_error&) {
    raised_around_fork() = std::current_exception();
  }
}

// With the GIL held, so that no other thread has it, or is halfway through an import, in the child's copy.
pid_t fork_with_interpreter() {
  const nb::gil_scoped_acquire held;
  call_in_steps_module("flush_output");
  PyOS_BeforeFork();
  const pid_t child = fork();
  const int failure = errno;
  if (child == 0) {
    PyOS_AfterFork_Child();
    call_in_steps_module("write_output_by_lines");
  } else {
    PyOS_AfterFork_Parent();
  }
  errno = failure;
  return child;
}

// Step.attempt gives a word, and a kernel or a text.
Result<Kernel> attempt_step(nb::handle step, const Kernel& kernel, Name loop) {
  std::string outcome;
  std::string text;
  {
    const nb::gil_scoped_acquire held;
    const nb::object answer = step.attr("attempt")(kernel, loop.text());
    outcome = nb::cast<std::string>(answer[0]);
    if (outcome == "kernel") return nb::cast<Kernel>(answer[1]);
    const auto bytes = nb::cast<nb::bytes>(answer[1]);
    text.assign(bytes.c_str(), bytes.size());
  }
  if (outcome == "text") return fuzz::accept_text(kernel, text);
  if (outcome == "declined") return unsupported(text);
  const auto kind = std::ranges::find(fuzz::failure_kind_names, outcome) - fuzz::failure_kind_names.begin();
  throw fuzz::StepFailure(static_cast<fuzz::FailureKind>(kind), text);
}

StepKind kind_of_step(nb::handle step) {
  const auto name = nb::cast<std::string>(step.attr("name"));
  if (nb::cast<bool>(step.attr("takes_loop")))
    return fuzz::loop_step(
        name, [step](const Kernel& kernel, Name loop) { return attempt_step(step, kernel, loop); });
  return fuzz::kernel_step(name, [step](const Kernel& kernel) { return attempt_step(step, kernel, {}); });
}

}  // namespace

UserSteps::UserSteps(std::vector<nb::object> steps) : steps_(std::move(steps)) {
  for (const nb::object& step : steps_) kinds_.push_back(kind_of_step(step));
  if (!steps_.empty()) forks_.emplace(fork_with_interpreter);
}

void UserSteps::raise_interruption() {
  if (raised_around_fork()) std::rethrow_exception(std::exchange(raised_around_fork(), nullptr));
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

StepList UserSteps::with_builtin() const {
  StepList list = StepList::builtin();
  for (const StepKind& kind : kinds_) list.add(kind);
  return list;
}

}  // namespace nestsmith::python
