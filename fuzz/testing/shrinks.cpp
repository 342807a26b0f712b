#include <nestsmith/fuzz/failure.h>
#include <nestsmith/fuzz/subject.h>
#include <nestsmith/fuzz/testing/shrinks.h>
#include <nestsmith/ir/run/interpret.h>

namespace nestsmith::fuzz {
namespace {

constexpr int sizes_that_a_shrink_must_run_at = 8;
constexpr int64_t cells_of_a_shrink = 1 << 20;

bool runs_on_seeded_inputs(const Kernel& kernel, uint64_t seed) {
  if (!has_at_most(cells_of_a_shrink, kernel)) return false;
  Arguments arguments = seeded_arguments(kernel, seed);
  return !interpret(kernel, pointers_to(arguments),
                    {.budget = interpreter_budget, .require_specified_outputs = true});
}

bool runs_at_any_size(const Kernel& kernel) {
  Random random(kernel.hash());
  try {
    if (!runs_on_seeded_inputs(kernel, 1)) return false;
    for (int trial = 0; trial < sizes_that_a_shrink_must_run_at; ++trial) {
      const Kernel resized = vary_sizes(kernel, random, trial % 2 == 0 ? 2 : 12);
      if (!runs_on_seeded_inputs(resized, random.next())) return false;
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::optional<Kernel> KernelShrinks::next() {
  while (std::optional<Kernel> kernel = smaller_.next()) {
    if (runs_at_any_size(*kernel)) return kernel;
  }
  return std::nullopt;
}

HistoryShrinks::HistoryShrinks(History history, std::shared_ptr<const StepList> steps, Start start)
    : history_(std::move(history)), steps_(std::move(steps)) {
  const size_t count = history_.steps.size();
  for (size_t step = 0; step + 1 < count; ++step) cuts_.emplace_back(step, step + 1);
  for (size_t kept = count; kept-- > 0;) cuts_.emplace_back(kept, count);
  if (start == Start::Fixed) return;
  folded_ = count == 0 ? 0 : count - 1;
  kernels_.emplace(history_.start);
}

std::optional<History> HistoryShrinks::next() {
  while (!cuts_.empty()) {
    const auto [from, to] = cuts_.back();
    cuts_.pop_back();
    if (auto history = replayed(history_.start, from, to)) return history;
  }
  while (folded_ > 0) {
    const size_t count = folded_--;
    if (auto history = replayed(history_.steps[count - 1].kernel, 0, count)) return history;
  }
  while (const std::optional<Kernel> kernel = kernels_ ? kernels_->next() : std::nullopt) {
    if (auto history = replayed(*kernel, 0, 0)) return history;
  }
  return std::nullopt;
}

// Without the steps in that range. Nothing if a step throws, as there is then no value to give the property.
std::optional<History> HistoryShrinks::replayed(const Kernel& start, size_t from, size_t to) const {
  History result{start};
  try {
    for (size_t step = 0; step < history_.steps.size(); ++step) {
      if (step >= from && step < to) continue;
      const ScriptResult one = run_script(result.kernel(), {"<step>", history_.steps[step].text}, *steps_);
      result.steps.insert(result.steps.end(), one.history.steps.begin(), one.history.steps.end());
    }
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return result;
}

}  // namespace nestsmith::fuzz
