#include <nestsmith/backends/thread_pool.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/tune/track.h>

namespace nestsmith::tuning {
namespace {

constexpr RunLimits tuning_limits{
    .work = int64_t{1} << 36U, .bytes = int64_t{4} << 30U, .backend = Backend::Native};
// A first run has cold caches and branches, which matters little once it is this long.
constexpr double long_first_run = 0.1;
constexpr double cold_start = 50e-6;
// What cold caches can add to a run.
constexpr double longest_warming = 10e-3;
constexpr double hopeless = 1.6;

}  // namespace

Track::Track(const Kernel& start, int threads)
    : start_(start), limits_(tuning_limits), options_{.threads = threads} {
  check_thread_count(threads);
  if (supported_isas().empty()) throw Error("tuning times native code, which needs x86-64 with AVX2");
  workload_ = cost::workload_for(start, cost::Purpose::Timing, limits_);
}

double Track::seconds(const Kernel& candidate, double duration, double rival) const {
  const cost::Code code(candidate, limits_, options_);
  const cost::Runner runner(code, *workload_);
  if (!candidate->relaxed) runner.require(workload_->outputs);
  runner.accept();
  double first = runner.first_seconds();
  if (first > std::max(duration, long_first_run)) return first;
  if (first > hopeless * rival + cold_start) {
    if (first < rival + longest_warming) first = runner.least_seconds({.most_time = Seconds(0)});
    if (first > hopeless * rival + cold_start) return first;
  }
  const MeasureOptions options{.samples = 2,
                               .least_time = Seconds(duration),
                               .most_time = Seconds(duration),
                               .batch_time = Seconds(10e-6)};
  return std::min(first, runner.least_seconds(options));
}

double Track::start_seconds(double duration) const {
  const bool was_timed =
      workload_->seconds > long_first_run && start_->without.none() && options_.threads == 1;
  return was_timed ? workload_->seconds : seconds(start_, duration, long_first_run);
}

void Track::validate(const Kernel& candidate) const {
  Costs(start_, limits_).check(candidate);
  if (options_.threads == 1) return;
  const Arguments alone = cost::compiled_results(candidate, workload_->inputs, limits_).outputs;
  const cost::Code code(candidate, limits_, options_);
  cost::Runner(code, *workload_).require(alone, " on threads");
}

std::string Track::code_of(const Kernel& candidate) const {
  return NativeKernel(candidate, options_).assembly();
}

}  // namespace nestsmith::tuning
