// Choices that concern several nests at once.

#include <nestsmith/ir/analysis/accesses.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/transforms/rewrite/nest.h>
#include <nestsmith/tune/schedule.h>

#include <ranges>

namespace nestsmith::tuning {
namespace {

constexpr int most_delay = 8;
constexpr int most_skew = 4;

Names arrays_declared_in(const Outline& outline) {
  Names names;
  for (const Site& site : outline.sites()) {
    if (site.is<Buffer>() && !site.buffer().dims.empty()) names.push_back(site.buffer().name);
  }
  return names;
}

void inline_formulas(const Workbench& bench) {
  Draft& draft = bench.draft;
  if (draft.allows("inline_all") && bench.choices.flip_shape("inline", true)) draft.apply("inline_all");
  for (const Name tmp : arrays_declared_in(draft.outline())) {
    if (draft.allows("inline {}", tmp) && bench.choices.flip_shape("inline " + tmp.str(), false, 0.5))
      draft.apply("inline {}", tmp);
  }
}

// Each strip of the last nest computes the part of each tmp that it needs, so strips can run on threads.
bool overlap_strips(const Workbench& bench) {
  Draft& draft = bench.draft;
  const auto* last = draft.kernel()->body.empty() ? nullptr : draft.kernel()->body.back().as<Loop>();
  const Names tmps = arrays_declared_in(draft.outline());
  if (last == nullptr || tmps.empty()) return false;
  const Name rows = last->var;
  const Name strips = fresh_name(draft.outline(), rows.str() + "_strip");
  return draft.attempt([&] {
    const int64_t height = bench.choices.pick("strip", around(32, {4, 8, 16, 64, 128}));
    if (!draft.apply("split {0} by {1} into {2} {0} tail bound", rows, height, strips)) return false;
    bool moved = false;
    for (const Name tmp : std::views::reverse(tmps)) moved |= draft.apply("compute_at {} {}", tmp, strips);
    return moved;
  });
}

bool share_a_buffer(const Site& first, const Site& second) {
  bool shares = false;
  for (const Site& site : first.inside()) {
    for_each_cell(*site.stmt, [&](Name buffer, const Exprs& indices, bool) {
      shares = shares || (!indices.empty() && mentions(*second.stmt, buffer));
    });
  }
  return shares;
}

// The least delay of the second loop that lets the two fuse.
std::optional<int> delay_for(Draft& draft, Name first, Name second) {
  for (int delay = 0; delay <= most_delay; ++delay) {
    bool fuses = false;
    draft.attempt([&] {
      if (delay > 0) draft.apply("shift {} by {}", second, delay);
      fuses = draft.allows("fuse {} {}", first, second);
      return false;
    });
    if (fuses) return delay;
  }
  return std::nullopt;
}

// Gives false if the loop after `first` stays apart.
bool fuse_with_next(const Workbench& bench, Name first) {
  Draft& draft = bench.draft;
  const Site* site = draft.loop(first);
  const Site* next = site != nullptr ? following_loop(*site) : nullptr;
  if (next == nullptr || !share_a_buffer(*site, *next)) return false;
  const Name second = next->loop().var;
  const int depth = std::max((*site->stmt)->loop_depth, (*next->stmt)->loop_depth);
  const bool are_sweeps = std::min((*site->stmt)->loop_depth, (*next->stmt)->loop_depth) == 2 && depth == 2;
  const std::optional<int> delay = delay_for(draft, first, second);
  if (!delay || (depth == 1 && *delay > 0)) return false;
  // A delay makes the iterations depend on one another, which rules out threads.
  const bool usual = are_sweeps && (*delay == 0 || bench.machine.threads == 1);
  if (!bench.choices.flip_shape("fuse " + second.str(), usual, depth == 1 ? 0.3 : 1)) return false;
  if (*delay > 0) draft.apply("shift {} by {}", second, *delay);
  return draft.apply("fuse {} {}", first, second);
}

void fuse_neighbours(const Workbench& bench) {
  for (size_t next = 0; next < bench.draft.outline().loops().size();) {
    if (!fuse_with_next(bench, bench.draft.outline().loops()[next]->loop().var)) ++next;
  }
}

// A band of rows takes several sweeps while it is in the cache.
void tile_sweeps(const Workbench& bench, Name time) {
  Draft& draft = bench.draft;
  const Site* site = draft.loop(time);
  const Site* sweep = perfectly_nested_in(*site);
  if (sweep == nullptr || (*sweep->stmt)->loop_depth < 2) return;
  const Name rows = sweep->loop().var;
  if (draft.allows("parallelize {}", time)) return;
  const int64_t sweeps = bench.choices.pick_shape("sweeps " + time.str(), around(0, {2, 4, 8, 16, 32}));
  if (sweeps == 0) return;
  const int64_t band = bench.choices.pick("band " + time.str(), around(4, {1, 2, 8, 16, 32}));
  for (int skew = 0; skew <= most_skew; ++skew) {
    const auto steps = [&] {
      if (skew > 0) draft.apply("skew {} by {} along {}", rows, skew, time);
      return draft.apply("tile {} {} by {} {} tail bound", time, rows, sweeps, band);
    };
    if (draft.attempt(steps)) return;
  }
}

// An index that wraps around does so only at the ends of its loop.
void peel_wrapping_ends(const Workbench& bench) {
  Draft& draft = bench.draft;
  for (const LeafName& name : leaves_of(draft.outline())) {
    const std::optional<Leaf> leaf = leaf_at(draft.outline(), name.label);
    if (!leaf) continue;
    Name wrapping;
    int64_t reach = 1;
    for (const Touch& touch : leaf->touches) {
      const Exprs* modulo = touch.indices->empty() ? nullptr : operands_of(touch.indices->back(), Op::Mod);
      const std::optional<int64_t> extent = modulo != nullptr ? modulo->back().as_int() : std::nullopt;
      if (!extent) continue;
      const Site& innermost = *leaf->chain.back();
      const Interval range = draft.outline().scope(innermost).inside(innermost.loop()).range(modulo->front());
      if (!range.within({-most_delay, *extent + most_delay})) continue;
      reach = std::max({reach, -range.lo, range.hi - *extent + 1});
      for (size_t place = 0; place < leaf->chain.size(); ++place) {
        if (mentions(modulo->front(), leaf->var(place)) && leaf->trips[place] > 4 * most_delay)
          wrapping = leaf->var(place);
      }
    }
    if (wrapping.empty() || !bench.choices.flip("peel " + wrapping.str(), true, name.share)) continue;
    draft.apply("slice_head {} by {}", wrapping, reach);
    draft.apply("slice_tail {} by {}", wrapping, reach);
    draft.apply("simplify");
  }
}

}  // namespace

void join_stages(const Workbench& bench) {
  Draft& draft = bench.draft;
  inline_formulas(bench);
  const bool may_overlap = draft.kernel()->body.size() > 2 && !arrays_declared_in(draft.outline()).empty();
  if (!(may_overlap && bench.choices.flip_shape("strips", false) && overlap_strips(bench)))
    fuse_neighbours(bench);
  if (draft.allows("compress_all") && bench.choices.flip("compress", true)) draft.apply("compress_all");

  Names outermost;
  for (const Stmt& stmt : draft.kernel()->body) {
    if (stmt.as<Loop>() != nullptr) outermost.push_back(name_of(stmt));
  }
  for (const Name loop : outermost) tile_sweeps(bench, loop);
  peel_wrapping_ends(bench);
}

}  // namespace nestsmith::tuning
