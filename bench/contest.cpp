#include "contest.h"

#include <nestsmith/env/measure.h>

#include <algorithm>
#include <limits>

namespace nestsmith {

std::vector<double> best_seconds(benchmark::State& state, const std::vector<Entrant>& entrants,
                                 int runs_per_turn) {
  std::vector<double> best(entrants.size(), std::numeric_limits<double>::max());
  for ([[maybe_unused]] auto _ : state) {
    for (size_t i = 0; i < entrants.size(); ++i) {
      if (entrants[i].prepare) entrants[i].prepare();
      const auto start = std::chrono::steady_clock::now();
      for (int run = 0; run < runs_per_turn; ++run) entrants[i].run();
      best[i] = std::min(best[i], Seconds(std::chrono::steady_clock::now() - start).count() / runs_per_turn);
    }
  }
  return best;
}

bool same_cells(const Arguments& a, const Arguments& b) {
  return std::ranges::equal(a, b, [](const Tensor& x, const Tensor& y) {
    return !first_difference(x.type(), x.data(), y.data(), x.cells());
  });
}

}  // namespace nestsmith
