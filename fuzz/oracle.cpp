#include <nestsmith/fuzz/oracle.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::fuzz {
namespace {

constexpr int64_t native_budget = int64_t{1} << 28;

std::optional<Failure> failure_of(const Run& run, const std::optional<Difference>& difference,
                                  Culprit culprit, size_t steps) {
  if (run.fault) return Failure{FailureKind::Fault, culprit, steps, run.fault->message};
  if (!difference) return std::nullopt;
  return Failure{difference->stray ? FailureKind::StrayWrite : FailureKind::WrongResult, culprit, steps,
                 difference->text};
}

}  // namespace

bool has_parallel_loop(const Kernel& kernel) {
  bool found = false;
  for_each_stmt(kernel->body, [&](const Stmt& stmt) {
    found |= stmt.as<Loop>() != nullptr && stmt.as<Loop>()->marks.parallel;
  });
  return found;
}

bool keeps_sizes_free(const History& history) {
  return history.kernel()->sizes == history.start->sizes &&
         history.kernel()->assumptions == history.start->assumptions;
}

Oracle::Oracle(const History& history, const Reference& reference, std::optional<Isa> isa)
    : history_(&history),
      reference_(&reference),
      isa_(reference.engine() == Engine::Native ? std::nullopt : isa) {}

Outcome Oracle::screen() const {
  const size_t steps = history_->steps.size();
  const Kernel kernel = sized_after(steps);
  if (!keeps_arguments(kernel)) return Outcome::Failed;
  Run run = isa_ ? reference_->run_within(kernel, interpreter_budget) : reference_->run(kernel);
  if (isa_ && run.ran_out_of_budget()) {
    // Steps have added so much work that native code goes first, and is enough if it is right.
    const Run native =
        reference_->run_native(kernel, {.isa = isa_, .check_allocation = true, .budget = native_budget});
    if (native.ran_out_of_budget()) return Outcome::Inconclusive;
    if (!native.fault && !native.memory.difference_from(reference_->expected().memory))
      return Outcome::Passed;
    run = reference_->run(kernel);
  }
  if (run.fault) return run.ran_out_of_budget() ? Outcome::Inconclusive : Outcome::Failed;
  const Comparison comparison = reference_->compare(run, reference_->expected());
  // Fingerprints may miss that one step's algebra and another's rounding are each harmless.
  if (comparison.difference && (!kernel->relaxed || first_bad_step([](const Failure&) {})))
    return Outcome::Failed;
  if (native_failure(steps, run)) return Outcome::Failed;
  return comparison.judged ? Outcome::Passed : Outcome::Inconclusive;
}

Proof Oracle::proof() const {
  if (reference_->engine() == Engine::Native) return Proof::Unavailable;
  return prove(reference_->kernel(), sized_after(history_->steps.size()), fixed_field(), interpreter_budget);
}

std::optional<Failure> Oracle::diagnose(const Suspicion& suspect) const {
  if (auto failure = first_bad_step(suspect)) return failure;
  for (size_t steps = 0; isa_ && steps <= history_->steps.size(); ++steps) {
    suspect({FailureKind::Crash, Culprit::Native, steps});
    const Run expected = reference_->run(sized_after(steps));
    if (expected.ran_out_of_budget()) continue;
    if (auto failure = native_failure(steps, expected)) return failure;
    // With every count, so that a failure outlasts an edit to the kernel.
    for (int threads = 1; threads <= 3 && has_parallel_loop(expected.kernel); ++threads) {
      if (auto failure = native_failure(steps, expected, threads, false)) return failure;
    }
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
    if (after.ran_out_of_budget()) break;
    const Comparison comparison = after.fault ? Comparison() : reference_->compare(after, before);
    if (auto failure = failure_of(after, comparison.difference, Culprit::Step, step)) return failure;
    before = std::move(after);
  }
  return std::nullopt;
}

std::optional<Failure> Oracle::native_failure(size_t steps, const Run& expected) const {
  if (!isa_) return std::nullopt;
  // The kernel decides, so that a replay agrees. As a rule the caller plays each thread in turn, which
  // repeats.
  Random random(expected.kernel.hash());
  const int threads = random.pick(std::array{1, 1, 2, 3});
  return native_failure(steps, expected, threads, random.percent(3));
}

std::optional<Failure> Oracle::native_failure(size_t steps, const Run& expected, int threads,
                                              bool pooled) const {
  const NativeOptions options{.isa = isa_, .check_allocation = true, .threads = threads, .pooled = pooled};
  const Run run = reference_->run_native(expected.kernel, options);
  std::optional<Failure> failure =
      failure_of(run, run.memory.difference_from(expected.memory), Culprit::Native, steps);
  if (failure && threads > 1 && has_parallel_loop(expected.kernel))
    failure->detail += ", on " + std::to_string(threads) + " threads";
  return failure;
}

}  // namespace nestsmith::fuzz
