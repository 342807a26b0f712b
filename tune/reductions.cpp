// Choices that give a reduction partial results.

#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/tune/lanes.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

constexpr double least_reducing_share = 0.1;
constexpr double least_updates_per_cell = 64;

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
    const int threads = bench.machine.threads;
    const bool is_threaded = threads > 1 && choices.flip_shape("partial results for threads", true);
    // An update of a cell that was just updated has to wait, unless it is in another table.
    const int64_t tables =
        std::isinf(update->strides.back()) ? choices.pick("tables", around(1, {2, 4, 8})) : 1;
    const int64_t parts = tables * (is_threaded ? 4 * threads : 1);
    const Name loop = leaf->var(0);
    const Name blocks = fresh_name(draft.outline(), loop.str() + "_part");
    const int64_t length = static_cast<int64_t>(leaf->trips[0]) / parts;
    draft.attempt([&] {
      return parts > 1 && length > 0 && draft.apply("split {0} by {1} into {2} {0}", loop, length, blocks) &&
             draft.apply("rfactor {} over {}", name.label, blocks) &&
             (tables == 1 || draft.apply("unroll_jam {} by {}", blocks, tables));
    });
  }
}

}  // namespace nestsmith::tuning
