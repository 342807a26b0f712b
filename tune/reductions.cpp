// Choices that give a reduction partial results.

#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/tune/lanes.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

constexpr double least_reducing_share = 0.1;
constexpr double least_updates_per_cell = 64;

// Splits the loop, and keeps partial results for each outer or each inner iteration.
void split_and_factor(Draft& draft, Name label, Name loop, int64_t length, bool by_blocks) {
  const Name blocks = fresh_name(draft.outline(), loop.str() + "_part");
  const auto steps = [&] {
    return draft.apply("split {0} by {1} into {2} {0} tail {3}", loop, length, blocks,
                       by_blocks ? "bound" : "cut") &&
           draft.apply("rfactor {} over {}", label, by_blocks ? blocks : loop);
  };
  draft.attempt(steps);
}

}  // namespace

void factor_reductions(const Workbench& bench) {
  Draft& draft = bench.draft;
  for (const LeafName& name : leaves_of(draft.outline())) {
    const std::optional<Leaf> leaf = leaf_at(draft.outline(), name.label);
    if (!leaf || name.share < least_reducing_share) continue;
    const auto update = std::ranges::find_if(leaf->touches, [](const Touch& touch) {
      return touch.updates && touch.declared_depth == 0 &&
             (!touch.moves_with(0) || std::isinf(touch.strides[0]));
    });
    if (update == leaf->touches.end()) continue;
    const auto cells = static_cast<double>(cells_in(shape_of(draft.kernel(), *update->buffer)));
    if (leaf->trips[0] * leaf->trips_inside(0) < least_updates_per_cell * cells) continue;

    LeafChoices choices(bench.choices, name);
    const bool collides = std::isinf(update->strides.back());
    const Name outermost = leaf->var(0);
    const Name innermost = leaf->var(leaf->last());
    const auto share = static_cast<int64_t>(std::ceil(leaf->trips[0] / (4 * bench.machine.threads)));
    if (bench.machine.threads > 1 && choices.flip_shape("partial results for threads", true))
      split_and_factor(draft, name.label, outermost, share, true);
    // An update of a cell that was just updated has to wait.
    const int64_t copies = collides ? choices.pick("tables", around(0, {2, 4, 8}, 0.6)) : 0;
    if (copies != 0) split_and_factor(draft, name.label, innermost, copies, false);
  }
}

}  // namespace nestsmith::tuning
