#include <nestsmith/env/cost/costs.h>
#include <nestsmith/tune/search.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

constexpr double trial_duration = 2e-3;
// Drafts in a row that give no new kernel.
constexpr int most_repeats = 3000;
// So that a shape whose sizes are yet to be tuned is not crowded out by one whose sizes are.
constexpr ptrdiff_t most_of_one_shape = 4;
constexpr size_t most_ranked = 24;
// The model is asked only where a run costs more than it does.
constexpr double shortest_modelled_run = 1e-3;

}  // namespace

Choices Search::next_choices() {
  if (!first_) return {};
  const int changes = 1 + (random_.percent(35) ? 1 : 0) + (random_.percent(15) ? 1 : 0) + repeats_ / 200;
  if (ranking_.empty() || random_.percent(5)) return first_->mutated(random_, changes + 1);
  size_t rank = 0;
  if (random_.percent(50)) rank = random_.below(1 + random_.below(ranking_.size()));
  return ranking_[rank].choices.mutated(random_, changes);
}

// The model orders near ties poorly, so it only rules out what it puts far behind.
bool Search::is_worth_a_run(const Kernel& kernel) {
  if (ranking_.empty() || ranking_.front().seconds < shortest_modelled_run) return true;
  if (!best_cycles_) best_cycles_ = modelled_cost(ranking_.front().history.kernel());
  return modelled_cost(kernel) < *best_cycles_ * (random_.percent(25) ? 4 : 1.6);
}

void Search::admit(Candidate candidate) {
  const uint64_t shape = candidate.choices.shape();
  const auto place = std::ranges::upper_bound(ranking_, candidate.seconds, {}, &Candidate::seconds);
  if (place == ranking_.begin()) best_cycles_.reset();
  ranking_.insert(place, std::move(candidate));
  ptrdiff_t alike = 0;
  std::erase_if(ranking_, [&](const Candidate& other) {
    return other.choices.shape() == shape && ++alike > most_of_one_shape;
  });
  if (ranking_.size() > most_ranked) ranking_.pop_back();
}

bool Search::advance() {
  Choices choices = next_choices();
  ++repeats_;
  if (!seen_.insert(choices.hash()).second) return repeats_ < most_repeats;
  History history = schedule(start_, choices, machine_, memo_);
  if (!first_) first_ = choices;
  if (!seen_.insert(history.kernel().hash()).second) return repeats_ < most_repeats;
  repeats_ = 0;
  try {
    if (!is_worth_a_run(history.kernel())) {
      ++pruned_;
      return true;
    }
    const double best = ranking_.empty() ? INFINITY : ranking_.front().seconds;
    const double seconds = track_.seconds(history.kernel(), trial_duration, best);
    ++trials_;
    if (options_.on_trial) options_.on_trial(history, seconds);
    admit({std::move(choices), std::move(history), seconds});
  } catch (const CostError& error) {
    if (error.kind != CostError::Kind::TooLarge)
      throw std::logic_error(fmt::format("{}, after these steps:\n{}", error.what(), history.script()));
  }
  return true;
}

}  // namespace nestsmith::tuning
