#include <nestsmith/env/cost/work.h>
#include <nestsmith/env/measure.h>
#include <nestsmith/tune/report/step_times.h>

namespace nestsmith::tuning {
namespace {

constexpr double longest_sampling = 0.25;
constexpr int64_t first_probe_work = 1 << 22;

class StepTimer {
 public:
  StepTimer(const Kernel& start, int threads) : inputs_(seeded_arguments(start, 1)), threads_(threads) {}

  [[nodiscard]] StepTime whole(const Kernel& kernel, double seconds) const {
    Arguments arguments = inputs_;
    const Seconds sampling(std::min(seconds, longest_sampling));
    const MeasureOptions briefly{.samples = 3, .least_time = sampling, .most_time = Seconds(seconds)};
    return {measure(kernel, arguments, {.threads = threads_}, briefly).run.seconds};
  }

  // A run cannot be stopped by the clock, so ever larger budgets find out whether there is time for one.
  [[nodiscard]] StepTime within(const Kernel& kernel, double seconds) const {
    const cost::WorkPrices prices(kernel);
    for (int64_t work = first_probe_work;; work *= 4) {
      const NativeKernel code(kernel, {.budget = work, .prices = &prices, .threads = threads_});
      Arguments arguments = inputs_;
      const auto start = std::chrono::steady_clock::now();
      const std::optional<Fault> fault = code.run(pointers_to(arguments));
      const double taken = Seconds(std::chrono::steady_clock::now() - start).count();
      if (!fault || fault->kind != Fault::Kind::Budget) return whole(kernel, seconds / 2);
      if (taken > seconds / 2 || work > (int64_t{1} << 50U)) return {.seconds = taken, .is_cut_short = true};
    }
  }

 private:
  Arguments inputs_;
  int threads_;
};

}  // namespace

std::vector<StepTime> step_times(const History& history, int threads, double seconds) {
  const StepTimer timer(history.start, threads);
  const double share = seconds / static_cast<double>(history.steps.size() + 1);
  std::vector<StepTime> times = {timer.whole(history.start, share)};
  for (const Applied& step : history.steps) {
    if (&step == &history.steps.back()) {
      times.push_back(timer.whole(step.kernel, share));
      break;
    }
    try {
      times.push_back(timer.within(step.kernel, share));
    } catch (const Error& error) {
      times.push_back({.failure = error.what()});
    }
  }
  return times;
}

}  // namespace nestsmith::tuning
