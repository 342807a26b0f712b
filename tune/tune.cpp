#include <nestsmith/env/cost/costs.h>
#include <nestsmith/tune/search.h>
#include <nestsmith/tune/shorten.h>
#include <nestsmith/tune/tune.h>

#include <algorithm>
#include <cmath>

namespace nestsmith {
namespace tuning {
namespace {

constexpr size_t most_finalists = 5;
constexpr int final_rounds = 3;
constexpr double final_duration = 5e-3;
// Times within this ratio count as equal.
constexpr double noise = 1.015;
// A time within this ratio of the best may have been unlucky.
constexpr double close = 1.2;
constexpr double worth_relaxing = 1.1;

Machine this_machine(int threads) {
  const bool is_wide = default_isa() == Isa::Avx512;
  return {threads, is_wide ? 64 : 32, is_wide ? 32 : 16};
}

class Tuner {
 public:
  Tuner(const Kernel& kernel, const TuneOptions& options)
      : options_(options),
        track_(kernel, options.threads),
        machine_(this_machine(options.threads)),
        search_(kernel, track_, machine_, memo_, options),
        result_{{kernel}} {
    result_.seconds = result_.baseline_seconds = track_.start_seconds(final_duration);
  }

  Tuned run() && {
    explore();
    if (const std::optional<Candidate> winner = run_finals()) {
      result_.seconds = winner->seconds;
      result_.history = shortened(winner->history, memo_, std::bind_front(&Tuner::is_as_good, this));
      track_.validate(result_.history.kernel());
    }
    try {
      if (!result_.history.start->relaxed && !stopped_) try_relaxing();
    } catch (const CostError& error) {
      if (error.kind != CostError::Kind::TooLarge) throw;
    }
    result_.trials = search_.trials();
    result_.pruned = search_.pruned();
    return std::move(result_);
  }

 private:
  [[nodiscard]] double elapsed() const { return Seconds(std::chrono::steady_clock::now() - begun_).count(); }

  [[nodiscard]] double best_seconds() const {
    return search_.ranking().empty() ? result_.seconds
                                     : std::min(result_.seconds, search_.ranking().front().seconds);
  }

  bool may_go_on() {
    if (options_.keep_going && !stopped_)
      stopped_ =
          !options_.keep_going({elapsed(), search_.trials(), best_seconds(), result_.baseline_seconds});
    return !stopped_;
  }

  // A relaxed kernel runs once more as it came, on inputs where nothing rounds.
  [[nodiscard]] double time_to_validate() const {
    return (result_.history.start->relaxed ? 1.2 * result_.baseline_seconds : 0) + 5 * best_seconds() +
           4 * final_duration;
  }

  [[nodiscard]] double time_to_finish() const {
    const size_t steps = search_.ranking().empty() ? 0 : search_.ranking().front().history.steps.size();
    const double measurement = final_duration + 2 * best_seconds() + 3e-3;
    const double polishing = static_cast<double>(most_finalists * final_rounds + 2 * steps) * measurement;
    return std::min(polishing, options_.seconds / 5) + time_to_validate();
  }

  // The first schedule is tried however late it is, since it is the likeliest.
  void explore() {
    while (may_go_on() && search_.trials() < options_.most_trials.value_or(INT64_MAX)) {
      if (search_.trials() > 0 && elapsed() + time_to_finish() > options_.seconds) return;
      if (!search_.advance()) return;
    }
  }

  [[nodiscard]] bool has_time() const { return elapsed() + time_to_validate() < options_.seconds; }

  // The finalists take turns, so that a slow spell of the machine falls on all alike. Nothing if none beats
  // the start.
  std::optional<Candidate> run_finals() {
    std::vector<Candidate> finalists;
    for (const Candidate& candidate : search_.ranking()) {
      if (finalists.size() < most_finalists && candidate.seconds < close * best_seconds())
        finalists.push_back(candidate);
    }
    const bool is_close = result_.baseline_seconds < 2 * best_seconds();
    for (int round = 0; round < final_rounds && has_time(); ++round) {
      if (is_close) {
        const double seconds = track_.start_seconds(final_duration);
        result_.baseline_seconds = round == 0 ? seconds : std::min(result_.baseline_seconds, seconds);
        result_.seconds = result_.baseline_seconds;
      }
      for (Candidate& finalist : finalists) {
        const double seconds = track_.seconds(finalist.history.kernel(), final_duration, INFINITY);
        finalist.seconds = round == 0 ? seconds : std::min(finalist.seconds, seconds);
      }
    }
    const auto winner = std::ranges::min_element(finalists, {}, &Candidate::seconds);
    if (winner == finalists.end() || winner->seconds * noise * noise > result_.baseline_seconds)
      return std::nullopt;
    winning_seconds_ = winner->seconds;
    return std::move(*winner);
  }

  bool is_as_good(const Kernel& shorter, const Kernel& longer) {
    try {
      if (track_.code_of(shorter) == track_.code_of(longer)) return true;
      if (!may_go_on() || !has_time()) return false;
      // Without its first steps, a schedule may be as slow as the start.
      if (winning_seconds_ > final_duration / 4 && modelled_cost(shorter) > 2 * modelled_cost(longer))
        return false;
      double seconds = track_.seconds(shorter, final_duration, winning_seconds_);
      if (seconds > noise * winning_seconds_ && seconds < close * winning_seconds_)
        seconds = track_.seconds(shorter, 2 * final_duration, INFINITY);
      if (seconds > noise * winning_seconds_) return false;
      result_.seconds = seconds;
      winning_seconds_ = std::min(winning_seconds_, seconds);
      return true;
    } catch (const CostError& error) {
      if (error.kind != CostError::Kind::TooLarge) throw;
      return false;
    }
  }

  // Only the advice rests on these runs, so their outputs go unchecked.
  void try_relaxing() {
    const Kernel relaxed = result_.history.start.relaxed();
    std::vector<Choices> recipes(1);
    if (!search_.ranking().empty()) recipes.push_back(search_.ranking().front().choices.repeated());
    for (Choices& choices : recipes) {
      Choices same = choices;
      const History history = schedule(relaxed, choices, machine_, memo_);
      if (history.script() == schedule(result_.history.start, same, machine_, memo_).script()) continue;
      if (elapsed() + result_.seconds > options_.seconds) return;
      const double seconds = track_.seconds(history.kernel(), final_duration, result_.seconds);
      if (seconds * worth_relaxing < result_.seconds)
        result_.relaxed_seconds = std::min(seconds, result_.relaxed_seconds.value_or(seconds));
    }
  }

  std::chrono::steady_clock::time_point begun_ = std::chrono::steady_clock::now();
  const TuneOptions& options_;
  Track track_;
  Machine machine_;
  StepMemo memo_;
  Search search_;
  Tuned result_;
  double winning_seconds_ = 0;
  bool stopped_ = false;
};

}  // namespace
}  // namespace tuning

Tuned tune(const Kernel& kernel, const TuneOptions& options) {
  if (!(options.seconds > 0))
    throw Error(fmt::format("the time must be above zero, not {}", options.seconds));
  if (options.most_trials.value_or(1) < 1)
    throw Error(fmt::format("the trials must be 1 or more, not {}", *options.most_trials));
  return tuning::Tuner(kernel, options).run();
}

}  // namespace nestsmith
