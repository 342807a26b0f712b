#include <nestsmith/backends/native/advisor.h>

#include <algorithm>
#include <limits>

namespace nestsmith {

size_t HeuristicAdvisor::choose(const EvictionQuestion& question) {
  size_t best = question.decline();
  std::pair<uint32_t, float> lowest_cost{std::numeric_limits<uint32_t>::max(), 0};
  for (size_t answer = 0; answer < question.candidates.size(); ++answer) {
    const EvictionCandidate& candidate = question.candidates[answer];
    if (!candidate.legal) continue;
    float heaviest = 0;
    for (const RangeSummary& occupant : candidate.occupants) heaviest = std::max(heaviest, occupant.weight);
    if (question.may_decline && heaviest >= question.incoming.weight) continue;
    if (const std::pair cost{candidate.broken_hints, heaviest}; cost < lowest_cost) {
      lowest_cost = cost;
      best = answer;
    }
  }
  return best;
}

size_t RandomAdvisor::choose(const EvictionQuestion& question) {
  while (true) {
    if (const size_t answer = random_.below(question.decline() + 1); question.allows(answer)) return answer;
  }
}

}  // namespace nestsmith
