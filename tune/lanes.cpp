#include <nestsmith/ir/limits.h>
#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/transforms/rewrite/lanes.h>
#include <nestsmith/tune/lanes.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

// Costs are in instructions for a group of this many iterations.
constexpr double group_size = 8;
constexpr double gathered = 6;
constexpr double one_by_one = 40;
constexpr double shortest_reuse = 8;
constexpr double least_marked_share = 5e-5;
constexpr double least_weight = 0.03;

constexpr double transposed = 2;

bool is_transposed(const Touch& touch, size_t place) {
  return !touch.writes && touch.strides.back() == 1 && std::isfinite(touch.strides[place]) &&
         touch.strides[place] > longest_shuffled;
}

double access_cost(const Leaf& leaf, const Touch& touch, size_t place, bool is_relaxed) {
  if (touch.declared_depth > place) return 0.5;
  const double stride = std::abs(touch.strides[place]);
  if (stride == 0 && touch.writes) {
    const bool reorders =
        touch.updates && (!is_float(touch.buffer->type) || (is_relaxed && place == leaf.last()));
    return reorders ? 3 : one_by_one;
  }
  double cost = gathered;
  if (stride <= longest_shuffled) {
    cost = std::max(0.5, stride * (touch.writes ? stride : 1));
  } else if (touch.writes) {
    cost = one_by_one;
  } else if (is_reused(leaf, touch) && std::isfinite(stride)) {
    cost = 1.5;
  } else if (is_transposed(touch, place)) {
    cost = transposed;
  }
  return touch.moves_with(leaf.last()) ? cost : cost / leaf.trips.back();
}

double vector_cost(const Leaf& leaf, size_t place, bool is_relaxed) {
  double cost = leaf.arithmetic + 0.1 * static_cast<double>(leaf.last() - place);
  for (const Touch& touch : leaf.touches) cost += access_cost(leaf, touch, place, is_relaxed);
  return cost * std::ceil(leaf.trips[place] / group_size) * group_size / leaf.trips[place];
}

std::string_view step_for(const Site& loop) {
  return (*loop.stmt)->loop_depth == 1 ? "vectorize" : "vectorize_outer";
}

bool holds_vector_loop(const Site& loop) {
  return std::ranges::any_of(
      loop.inside(), [](const Site& site) { return site.is<Loop>() && site.loop().marks.vector != 0; });
}

void mark_leaf(const Workbench& bench, const LeafName& name) {
  Draft& draft = bench.draft;
  const std::optional<Leaf> leaf = leaf_at(draft.outline(), name.label);
  if (!leaf || leaf->chain.back()->loop().marks.vector != 0 ||
      vector_loop_around(*leaf->chain.back()) != nullptr)
    return;
  LeafChoices choices(bench.choices, name);
  const std::optional<size_t> place = pick_vector_loop(bench, *leaf, choices);
  if (!place || has_ragged_inside(draft.outline(), *leaf->chain[*place])) return;
  const std::string_view step = step_for(*leaf->chain[*place]);
  const Name loop = leaf->var(*place);
  const int64_t usual = *place != leaf->last() && leaf->accumulates() ? 4 : 2;
  for (int64_t lanes = pick_lanes(*leaf, bench.machine, choices, usual); lanes >= 2; lanes /= 2) {
    if (draft.apply("{} {} by {}", step, loop, lanes)) return;
  }
}

}  // namespace

std::optional<size_t> LeafChoices::pick_loop(const std::string& key, const Leaf& leaf,
                                             std::span<const double> weights, double none) {
  const auto value_of = [&](size_t place) {
    return static_cast<int64_t>(original_of(leaf.var(place)).hash());
  };
  Options options = {{0, none}};
  for (size_t place = 0; place < weights.size(); ++place) {
    if (weights[place] > 0) options.push_back({value_of(place), weights[place]});
  }
  const int64_t value = choices_.pick_shape(prefix_ + key, std::move(options), stake_);
  for (size_t place = weights.size(); place-- > 0;) {
    if (weights[place] > 0 && value_of(place) == value) return place;
  }
  return std::nullopt;
}

std::optional<size_t> pick_vector_loop(const Workbench& bench, const Leaf& leaf, LeafChoices& choices) {
  const double scalar = 0.6 * group_size * (leaf.arithmetic + static_cast<double>(leaf.touches.size()));
  std::vector<double> costs;
  for (size_t place = 0; place < leaf.chain.size(); ++place) {
    const Site& loop = *leaf.chain[place];
    const double cost = vector_cost(leaf, place, bench.draft.kernel()->relaxed) *
                        (has_ragged_inside(bench.draft.outline(), loop) ? 1.3 : 1);
    const bool may_pay = leaf.trips[place] >= 2 && cost < 2 * scalar && !holds_vector_loop(loop);
    costs.push_back(may_pay && bench.draft.allows("{} {} by 2", step_for(loop), leaf.var(place)) ? cost
                                                                                                 : INFINITY);
  }
  const double least = std::min(scalar, std::ranges::min(costs));
  const auto weight_of = [&](double cost) {
    return std::isinf(cost) ? 0 : std::max(least_weight, std::pow(least / cost, 2));
  };
  std::ranges::transform(costs, costs.begin(), weight_of);
  return choices.pick_loop("vector loop", leaf, costs, weight_of(scalar));
}

int lanes_in_register(const Leaf& leaf, const Machine& machine) {
  return default_lanes(leaf.chain.back()->loop()) * machine.vector_bytes / 64;
}

int64_t pick_lanes(const Leaf& leaf, const Machine& machine, LeafChoices& choices, int64_t usual) {
  const bool is_narrow_throughout = std::ranges::all_of(leaf.touches, [](const Touch& touch) {
    return is_narrow(touch.buffer->type) || touch.indices->empty();
  });
  const int64_t registers = choices.pick("registers", around(is_narrow_throughout ? 4 : usual, {1, 2, 4, 8}));
  return std::min<int64_t>(registers * lanes_in_register(leaf, machine), limits::vector_width);
}

bool transposes(const Leaf& leaf, size_t place) {
  return std::ranges::any_of(leaf.touches, [&](const Touch& touch) { return is_transposed(touch, place); });
}

bool is_reused(const Leaf& leaf, const Touch& touch) {
  for (size_t place = touch.declared_depth; place < leaf.chain.size(); ++place) {
    if (!touch.moves_with(place) && leaf.trips[place] >= shortest_reuse) return true;
  }
  return false;
}

bool has_ragged_inside(const Outline& outline, const Site& loop) {
  const Strides strides(outline, loop);
  return std::ranges::any_of(loop.inside(), [&](const Site& site) {
    return site.is<Loop>() &&
           (strides.of_value(site.loop().lo) != 0 || strides.of_value(site.loop().hi) != 0);
  });
}

void mark_vector_loops(const Workbench& bench) {
  for (const LeafName& name : leaves_of(bench.draft.outline())) {
    if (name.share >= least_marked_share) mark_leaf(bench, name);
  }
}

}  // namespace nestsmith::tuning
