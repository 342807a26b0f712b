// Which loops run on threads.

#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/tune/lanes.h>

#include <algorithm>

namespace nestsmith::tuning {
namespace {

// In instructions, before vectors: a loop with less work is over before a second thread has started.
constexpr double least_threaded_work = 40'000;
constexpr double least_threaded_share = 0.005;

}  // namespace

void mark_parallel_loops(const Workbench& bench) {
  Draft& draft = bench.draft;
  for (const LeafName& name : leaves_of(draft.outline())) {
    const std::optional<Leaf> leaf = leaf_at(draft.outline(), name.label);
    const auto is_parallel = [](const Site* loop) { return loop->loop().marks.parallel; };
    if (!leaf || name.share < least_threaded_share || std::ranges::any_of(leaf->chain, is_parallel)) continue;
    std::vector<double> weights(leaf->chain.size());
    double weight = 1;
    for (size_t place = 0; place < weights.size(); ++place) {
      const double body = leaf->arithmetic + static_cast<double>(leaf->touches.size());
      const double work = leaf->trips[place] * leaf->trips_inside(place) * body;
      if (work < least_threaded_work / 8 || vector_loop_around(*leaf->chain[place]) != nullptr) break;
      if (leaf->trips[place] < 2 || !draft.allows("parallelize {}", leaf->var(place))) continue;
      weights[place] = work < least_threaded_work ? weight / 4 : weight;
      weight /= 3;
    }
    if (const auto place = LeafChoices(bench.choices, name).pick_loop("parallel loop", *leaf, weights, 0.3))
      draft.apply("parallelize {}", leaf->var(*place));
  }
}

}  // namespace nestsmith::tuning
