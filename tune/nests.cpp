// Choices within one nest, around each of its busy leaves.

#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/tune/blocking.h>
#include <nestsmith/tune/jamming.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace nestsmith::tuning {
namespace {

constexpr double least_busy_share = 0.02;
constexpr int64_t most_unrolled_trips = 8;
constexpr int64_t most_isolated_rows = 64;
constexpr double shortest_row = 32;
constexpr int most_arranged_leaves = 12;

// A sum that must keep its order would hold back the rest of its loop.
void set_ordered_sums_apart(const Workbench& bench) {
  Draft& draft = bench.draft;
  for (const LeafName& name : leaves_of(draft.outline())) {
    const std::optional<Leaf> leaf = leaf_at(draft.outline(), name.label);
    if (!leaf || name.share < least_busy_share) continue;
    const auto streams = [&](const Touch& touch) { return touch.writes && touch.moves_with(leaf->last()); };
    const Name loop = leaf->var(leaf->last());
    if (!std::ranges::any_of(leaf->touches, streams) || !draft.allows("distribute {}", loop)) continue;
    const bool usual = leaf->accumulates() && !draft.kernel()->relaxed;
    if (LeafChoices(bench.choices, name).flip_shape("distribute", usual)) draft.apply("distribute {}", loop);
  }
}

class NestArranger {
 public:
  NestArranger(const Workbench& bench, const LeafName& name, std::set<Name>& settled)
      : bench_(bench),
        draft_(bench.draft),
        choices_(bench.choices, name),
        label_(name.label),
        settled_(settled) {}

  void run() {
    swap_loops();
    if (!leaf()) return;
    flatten_channels();
    cut_at_pivot();
    const std::optional<size_t> place = pick_vector_loop(bench_, *leaf(), choices_);
    if (place) vector_ = leaf()->var(*place);
    if (place && *place != leaf()->last()) place_vector_loop(*place);
    if (!leaf()) return;
    const Jam jam = plan_jam(*leaf(), leaf()->place_of(vector_), settled_, bench_.machine, choices_);
    if (place) block_and_pack(draft_, label_, choices_, vector_, jam.lanes);
    promote_cells();
    if (!jam.loop.empty() && jam_rows(draft_, label_, jam, choices_)) settled_.insert(original_of(jam.loop));
    unroll_inner_loops();
  }

 private:
  // As the kernel is now.
  [[nodiscard]] std::optional<Leaf> leaf() const { return leaf_at(draft_.outline(), label_); }

  void swap_loops() {
    const std::optional<Leaf> now = leaf();
    if (!now) return;
    std::vector<double> weights(now->chain.size(), 0.12);
    weights.front() = 0;
    if (const auto place = choices_.pick_loop("swap", *now, weights, 1))
      swap_with_enclosing(draft_, now->var(*place));
  }

  // Interleaved channels that all get the same treatment are one long row.
  void flatten_channels() {
    const Leaf now = *leaf();
    const size_t last = now.last();
    const auto is_adjacent = [&](const Touch& touch) {
      return touch.declared_depth > last ||
             ((touch.strides[last] == 0 || touch.strides[last] == 1) &&
              touch.strides[last - 1] == touch.strides[last] * now.trips[last]);
    };
    if (last == 0 || now.trips[last] >= shortest_row || !std::ranges::all_of(now.touches, is_adjacent))
      return;
    if (choices_.flip_shape("flatten", true)) draft_.apply("flatten {} {}", now.var(last - 1), now.var(last));
  }

  // A row's dependence on one of its own cells, as on a pivot, may be all that keeps it out of lanes.
  void cut_at_pivot() {
    const std::optional<Leaf> now = leaf();
    const Name innermost = now->var(now->last());
    if (now->accumulates() || draft_.allows("vectorize {} by 2", innermost)) return;
    for (size_t place = 0; place < now->last(); ++place) {
      const Expr index = variable(now->var(place));
      const auto reads_pivot = [&](const Touch& touch) {
        return !touch.moves_with(now->last()) && !touch.indices->empty() && touch.indices->back() == index;
      };
      if (std::ranges::none_of(now->touches, reads_pivot)) continue;
      draft_.attempt([&] {
        return draft_.apply("cut {} at {}", innermost, index) &&
               draft_.allows("vectorize {} by 2", innermost) && choices_.flip_shape("cut", true);
      });
      return;
    }
  }

  // Lanes that accumulate stay outside, with their sums in registers. Others do better to stream.
  void place_vector_loop(size_t place) {
    const Leaf now = *leaf();
    const bool is_ragged = has_ragged_inside(draft_.outline(), *now.chain[place]);
    const bool streams = std::ranges::any_of(now.touches, [&](const Touch& touch) {
      return touch.strides[place] == 1 && std::abs(touch.strides.back()) > 1 && !is_reused(now, touch);
    });
    const bool sinks =
        is_ragged || choices_.flip_shape("sink", streams && now.trips.back() > most_unrolled_trips);
    if (sinks && sink(draft_, vector_, label_)) return;
    leave_other_leaves_out();
    const std::optional<Leaf> placed = leaf();
    vector_ = placed->var(*placed->place_of(vector_));
    for (const Site& site : draft_.loop(vector_)->inside()) {
      if (site.is<Store>()) settled_.insert(original_of(site.store().label));
    }
  }

  // Leaves that walk along rows would have to scatter in lanes that lie across them.
  void leave_other_leaves_out() {
    const Leaf now = *leaf();
    const size_t place = *now.place_of(vector_);
    const auto is_other_loop = [&](const Site& site) {
      return site.is<Loop>() && site.parent == now.chain[place] && &site != now.chain[place + 1];
    };
    if (std::ranges::none_of(now.chain[place]->inside(), is_other_loop)) return;
    if (!choices_.flip_shape("isolate", transposes(now, place))) return;
    const Loop& rows = now.chain[place]->loop();
    const bool is_block =
        draft_.outline().scope(*now.chain[place]).range(rows.hi - rows.lo).hi <= most_isolated_rows;
    isolate(draft_, vector_, label_, is_block ? 0 : choices_.pick("isolated rows", around(16, {8, 32, 64})));
  }

  void promote_cells() {
    const std::optional<Leaf> now = leaf();
    if (!now) return;
    std::set<Name> buffers;
    for (const Touch& touch : now->touches) {
      if (touch.writes && !touch.moves_with(now->last()) && !touch.indices->empty())
        buffers.insert(touch.buffer->name);
    }
    if (buffers.empty() || !choices_.flip("promote", true)) return;
    for (const Name buffer : buffers) draft_.apply("promote {}", buffer);
  }

  // Four columns of a transposed load share their shuffles.
  [[nodiscard]] int64_t usual_unrolling(const Leaf& leaf) const {
    const std::optional<size_t> place = leaf.place_of(vector_);
    return place && transposes(leaf, *place) ? 4 : 0;
  }

  void unroll_inner_loops() {
    for (std::optional<Leaf> now = leaf(); now && now->var(now->last()) != vector_; now = leaf()) {
      const Name loop = now->var(now->last());
      const bool is_short = fixed_trips(*now->chain.back()).value_or(INT64_MAX) <= most_unrolled_trips;
      if (!is_short || now->chain.size() == 1) {
        const int64_t factor = choices_.pick("unroll", around(usual_unrolling(*now), {0, 2, 4, 8}, 0.4));
        if (factor != 0) draft_.apply("unroll {} by {}", loop, factor);
        return;
      }
      if (!choices_.flip("unroll " + original_of(loop).str(), true) || !draft_.apply("unroll {}", loop))
        return;
    }
  }

  const Workbench& bench_;
  Draft& draft_;
  LeafChoices choices_;
  Name label_;
  std::set<Name>& settled_;
  Name vector_;
};

// Clamped or guarded edges get loops of their own.
void cut_edges(const Workbench& bench) {
  Draft& draft = bench.draft;
  if (!draft.allows("optimize_conditionals")) return;
  bool clamps = false;
  for (const LeafName& name : leaves_of(draft.outline())) {
    const std::optional<Leaf> leaf = leaf_at(draft.outline(), name.label);
    if (!leaf || name.share < least_busy_share) continue;
    for (const Touch& touch : leaf->touches) {
      const auto is_clamp = [&](Op op) { return operands_of(touch.indices->back(), op) != nullptr; };
      clamps |= !touch.indices->empty() && (is_clamp(Op::Min) || is_clamp(Op::Max));
    }
  }
  if (bench.choices.flip("cut edges", clamps, 0.5)) draft.apply("optimize_conditionals");
}

}  // namespace

void arrange_nests(const Workbench& bench) {
  cut_edges(bench);
  set_ordered_sums_apart(bench);
  // The originals of the leaves that have been arranged, and of the loops that have been jammed.
  std::set<Name> settled;
  for (int count = 0; count < most_arranged_leaves; ++count) {
    const std::vector<LeafName> leaves = leaves_of(bench.draft.outline());
    const auto next = std::ranges::find_if(
        leaves, [&](const LeafName& leaf) { return !settled.contains(original_of(leaf.label)); });
    if (next == leaves.end() || next->share < least_busy_share / 10) return;
    settled.insert(original_of(next->label));
    NestArranger(bench, *next, settled).run();
  }
}

}  // namespace nestsmith::tuning
