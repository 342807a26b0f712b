#include <nestsmith/env/cost/costs.h>
#include <nestsmith/tune/search.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

constexpr double trial_duration = 2e-3;
constexpr int64_t trials_between_retimings = 8;
// No change in the machine's speed explains a greater lead.
constexpr double beyond_doubt = 2;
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

void Search::retime_leader() {
  const Candidate& leader = ranking_.front();
  const double ratio = track_.seconds(leader.history.kernel(), trial_duration, INFINITY) / leader.seconds;
  slowdown_ = std::max(1.0, ratio);
  for (Candidate& candidate : ranking_) candidate.seconds *= std::min(1.0, ratio);
}

// A shared machine has slow spells of some seconds, in which nothing would beat a time from a fast one. So
// times are scaled by the leader's, and a schedule takes the lead only by a timing right beside it.
double Search::scaled_seconds(const Kernel& kernel) {
  if (ranking_.empty()) return track_.seconds(kernel, trial_duration, INFINITY);
  if (trials_ % trials_between_retimings == 0) retime_leader();
  const double seconds = track_.seconds(kernel, trial_duration, ranking_.front().seconds * slowdown_);
  const double lead = ranking_.front().seconds * slowdown_ / seconds;
  if (lead > 1 && lead < beyond_doubt) retime_leader();
  return seconds / slowdown_;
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
    const double seconds = scaled_seconds(history.kernel());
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
