#include <fmt/core.h>
#include <nestsmith/fuzz/oracle.h>

namespace nestsmith::fuzz {
namespace {

bool ran_out_of_budget(const Run& run) { return run.fault && run.fault->kind == Fault::Kind::Budget; }

std::optional<Failure> compare_runs(const Run& got, const Run& expected, Culprit culprit, size_t steps,
                                    Zeros zeros = Zeros::Signed) {
  if (got.fault) return Failure{FailureKind::Fault, culprit, steps, got.fault->message};
  const std::optional<Difference> difference = got.memory.difference_from(expected.memory, zeros);
  if (!difference) return std::nullopt;
  return Failure{difference->stray ? FailureKind::StrayWrite : FailureKind::WrongResult, culprit, steps,
                 difference->text};
}

}  // namespace

bool keeps_sizes_free(const History& history) {
  return history.kernel()->sizes == history.start->sizes &&
         history.kernel()->assumptions == history.start->assumptions;
}

Oracle::Oracle(const History& history, const StepList& steps, const Reference& reference,
               std::optional<Isa> isa)
    : history_(&history),
      steps_(&steps),
      reference_(&reference),
      isa_(reference.engine() == Engine::Native ? std::nullopt : isa) {}

Outcome Oracle::screen() const {
  const size_t steps = history_->steps.size();
  const Kernel kernel = sized_after(steps);
  if (!keeps_arguments(kernel)) return Outcome::Failed;
  const Run run = reference_->run(kernel);
  if (ran_out_of_budget(run)) return Outcome::Inconclusive;
  const Run& expected = reference_->expected();
  const bool differs = compare_runs(run, expected, Culprit::Step, steps).has_value();
  if (differs && (!history_->start->relaxed || first_bad_step([](const Failure&) {}))) return Outcome::Failed;
  if (native_failure(steps, kernel, run)) return Outcome::Failed;
  return differs && !(run.exact && expected.exact) ? Outcome::Inconclusive : Outcome::Passed;
}

std::optional<Failure> Oracle::diagnose(const Suspicion& suspect) const {
  if (auto failure = first_bad_step(suspect)) return failure;
  for (size_t steps = 0; isa_ && steps <= history_->steps.size(); ++steps) {
    suspect({FailureKind::Crash, Culprit::Native, steps});
    const Kernel kernel = sized_after(steps);
    const Run expected = reference_->run(kernel);
    if (ran_out_of_budget(expected)) continue;
    if (auto failure = native_failure(steps, kernel, expected)) return failure;
  }
  return std::nullopt;
}

const Kernel& Oracle::written_after(size_t steps) const {
  return steps == 0 ? history_->start : history_->steps[steps - 1].kernel;
}

Kernel Oracle::sized_after(size_t steps) const {
  const std::vector<Size>& sizes = reference_->kernel()->sizes;
  return sizes == history_->start->sizes ? written_after(steps) : written_after(steps).with_sizes(sizes);
}

bool Oracle::keeps_arguments(const Kernel& kernel) const {
  const Kernel& original = reference_->kernel();
  if (kernel->arguments == original->arguments && kernel->sizes == original->sizes) return true;
  return std::ranges::equal(
      kernel->arguments, original->arguments, [&](const Buffer& now, const Buffer& before) {
        return now.name == before.name && now.type == before.type && now.role == before.role &&
               shape_of(kernel, now) == shape_of(original, before);
      });
}

// Would the step, counted from 1, have done something else to a kernel that is not `relaxed`?
bool Oracle::relies_on_relaxed(size_t step) const {
  if (!history_->start->relaxed) return false;
  KernelData strict = *written_after(step - 1);
  strict.relaxed = false;
  const Applied& applied = history_->steps[step - 1];
  const ScriptResult result = run_script(Kernel(std::move(strict)), {"step", applied.text}, *steps_);
  return result.history.kernel().relaxed() != applied.kernel;
}

std::optional<Failure> Oracle::first_bad_step(const Suspicion& suspect) const {
  const Culprit runner = reference_->engine() == Engine::Native ? Culprit::Native : Culprit::Interpreter;
  Run before = reference_->expected();
  for (size_t step = 1; step <= history_->steps.size(); ++step) {
    suspect({FailureKind::Crash, runner, step});
    const Kernel kernel = sized_after(step);
    if (!keeps_arguments(kernel)) {
      return Failure{FailureKind::InvalidKernel, Culprit::Step, step, "the kernel's arguments changed"};
    }
    Run after = reference_->run(kernel);
    if (ran_out_of_budget(after)) break;
    std::optional<Failure> failure = compare_runs(after, before, Culprit::Step, step);
    if (failure && failure->kind == FailureKind::WrongResult && relies_on_relaxed(step)) {
      // Even in exact arithmetic, the order decides which zero a `min=` or `max=` keeps.
      failure = before.exact && after.exact ? compare_runs(after, before, Culprit::Step, step, Zeros::Equal)
                                            : std::nullopt;
    }
    if (failure) return failure;
    before = std::move(after);
  }
  return std::nullopt;
}

std::optional<Failure> Oracle::native_failure(size_t steps, const Kernel& kernel, const Run& expected) const {
  if (!isa_) return std::nullopt;
  const Run run = reference_->run_native(kernel, {.isa = isa_, .check_allocation = true});
  return compare_runs(run, expected, Culprit::Native, steps);
}

}  // namespace nestsmith::fuzz
