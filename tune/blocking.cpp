#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/names.h>
#include <nestsmith/tune/blocking.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

constexpr double first_level_bytes = 24 << 10;
constexpr double second_level_bytes = 192 << 10;

// A buffer that the lanes load, and come back to.
struct Operand {
  Name buffer;
  size_t rank;
  size_t lane_dim;  // in which the lanes lie side by side
  bool is_private;  // to a panel: all the leaf's accesses to it are loads that move with the lanes
  double bytes_per_lane;
  size_t reuser;  // the outermost loop that comes back to its cells
};

std::vector<Operand> operands_of(const Leaf& leaf, size_t vector) {
  std::vector<Operand> operands;
  for (const Touch& touch : leaf.touches) {
    const Name buffer = touch.buffer->name;
    const auto dim = std::ranges::find_if(
        *touch.indices, [&](const Expr& index) { return mentions(index, leaf.var(vector)); });
    if (touch.writes || dim == touch.indices->end() || !std::isfinite(touch.strides[vector]) ||
        !touch.moves_with(leaf.last()) || !is_reused(leaf, touch) ||
        std::ranges::contains(operands, buffer, &Operand::buffer)) {
      continue;
    }
    Operand operand{buffer,
                    touch.indices->size(),
                    static_cast<size_t>(dim - touch.indices->begin()),
                    true,
                    static_cast<double>(bytes_of(touch.buffer->type)),
                    touch.declared_depth};
    while (touch.moves_with(operand.reuser)) ++operand.reuser;
    for (size_t place = operand.reuser; place < leaf.chain.size(); ++place) {
      if (place != vector && touch.moves_with(place)) operand.bytes_per_lane *= leaf.trips[place];
    }
    for (const Touch& other : leaf.touches) {
      if (other.buffer == touch.buffer) operand.is_private &= !other.writes && other.moves_with(vector);
    }
    operands.push_back(operand);
  }
  return operands;
}

Names tmps_directly_in(const Site& loop) {
  Names tmps;
  for (const Site& site : loop.inside()) {
    if (site.is<Buffer>() && site.enclosing_loop() == &loop) tmps.push_back(site.buffer().name);
  }
  return tmps;
}

// Cuts a loop into blocks, and takes the loop over them out past `top`. Gives that loop, or nothing.
Name block(Draft& draft, Name loop, int64_t size, Name top) {
  const Name blocks = fresh_name(draft.outline(), loop.str() + "_block");
  const auto steps = [&] {
    if (!draft.apply("split {0} by {1} into {2} {0} tail bound", loop, size, blocks)) return false;
    while (draft.loop(top) != nullptr && draft.loop(top)->encloses(*draft.loop(blocks))) {
      if (!swap_with_enclosing(draft, blocks)) return false;
    }
    return true;
  };
  return size != 0 && draft.attempt(steps) ? blocks : Name();
}

// Without the sizes that would make one block of the loop.
Options shorter_than(double trips, Options sizes) {
  std::erase_if(sizes, [&](const Option& size) { return static_cast<double>(size.value) >= trips; });
  if (!std::ranges::contains(sizes, 0, &Option::value)) sizes.push_back({0, 0.3});
  return sizes;
}

// With the lanes in its last dimension. An empty `at` means for the whole kernel.
void pack(Draft& draft, const Operand& operand, Name at) {
  const Name copy = fresh_name(draft.outline(), operand.buffer.str() + "_pack");
  if (!draft.apply("cache {}{} as {}", operand.buffer, at.empty() ? "" : " at " + at.str(), copy)) return;
  std::string order;
  for (size_t dim = 0; dim < operand.rank; ++dim) {
    if (dim != operand.lane_dim) order += fmt::format("{} ", dim);
  }
  if (operand.lane_dim + 1 != operand.rank)
    draft.apply("transpose {} to {}{}", copy, order, operand.lane_dim);
}

}  // namespace

bool isolate(Draft& draft, Name loop, Name label, int64_t rows) {
  return draft.attempt([&] {
    const Name blocks = fresh_name(draft.outline(), loop.str() + "_rows");
    if (rows != 0 && !draft.apply("split {0} by {1} into {2} {0} tail bound", loop, rows, blocks))
      return false;
    const std::optional<Leaf> leaf = leaf_at(draft.outline(), label);
    const Site& around = *draft.loop(loop);
    const Site* inner = leaf->chain[*leaf->place_of(loop) + 1];
    if (inner->parent != &around) return false;
    // The stores just before the inner loop start its sums.
    std::string cuts = inner->next() != nullptr ? inner->loop().var.str() : "";
    Name last_loop;
    for (const Site* site = &around + 1; site != nullptr && site < inner; site = site->next()) {
      if (site->is<Loop>()) last_loop = site->loop().var;
    }
    if (last_loop.empty() && cuts.empty()) return false;
    for (const Name tmp : tmps_directly_in(around)) draft.apply("expand {} along {}", tmp, loop);
    return draft.apply("distribute {} after {} {}", loop, last_loop, cuts);
  });
}

bool swap_with_enclosing(Draft& draft, Name loop) {
  const Site* inner = draft.loop(loop);
  const Site* outer = inner != nullptr ? inner->enclosing_loop() : nullptr;
  if (outer == nullptr) return false;
  const Name around = outer->loop().var;
  const Names tmps = tmps_directly_in(*outer);
  return draft.apply("interchange {} {}", around, loop) || draft.attempt([&] {
    for (const Name tmp : tmps) draft.apply("expand {} along {}", tmp, around);
    return !tmps.empty() && draft.apply("interchange {} {}", around, loop);
  });
}

bool sink(Draft& draft, Name loop, Name label) {
  return draft.attempt([&] {
    for (;;) {
      const std::optional<Leaf> leaf = leaf_at(draft.outline(), label);
      const std::optional<size_t> place = leaf ? leaf->place_of(loop) : std::nullopt;
      if (!place || *place == leaf->last()) return place.has_value();
      if (!swap_with_enclosing(draft, leaf->var(*place + 1))) return false;
    }
  });
}

void block_and_pack(Draft& draft, Name label, LeafChoices& choices, Name vector, int64_t lanes) {
  const std::optional<Leaf> leaf = leaf_at(draft.outline(), label);
  const std::optional<size_t> place = leaf ? leaf->place_of(vector) : std::nullopt;
  if (!place || leaf->chain.size() < 2) return;
  const std::vector<Operand> operands = operands_of(*leaf, *place);
  size_t top = *place > 0 ? *place - 1 : 0;
  double bytes_per_lane = 0;
  for (const Operand& operand : operands) {
    top = std::min(top, operand.reuser);
    bytes_per_lane += operand.bytes_per_lane;
  }
  const double width = leaf->trips[*place];
  const bool overflows = bytes_per_lane * width > first_level_bytes && top != *place;
  const bool is_crosswise = std::ranges::any_of(leaf->touches, [&](const Touch& touch) {
    return std::abs(touch.strides[*place]) > longest_shuffled && touch.strides[top] == 1;
  });
  // Blocks of a triangle's rows are whole but for those on its edge.
  const bool is_triangular = !fixed_trips(*leaf->chain[*place]) && top != *place && *place != leaf->last();
  int64_t usual = overflows || is_crosswise || is_triangular ? 1 : 0;
  while (overflows && !is_triangular && usual < 4 &&
         2 * static_cast<double>(usual * lanes) * bytes_per_lane <= second_level_bytes)
    usual *= 2;

  const Name top_loop = leaf->var(top);
  const Name innermost = leaf->var(leaf->last());
  const bool is_deep = !operands.empty() && *place != leaf->last() && top < *place;
  const int64_t rows =
      is_deep ? choices.pick("rows", shorter_than(leaf->trips[top], around(0, {48, 96, 192, 384}, 0.2))) : 0;
  const int64_t depth =
      is_deep ? choices.pick("depth", shorter_than(leaf->trips.back(), around(0, {64, 128, 256, 384}))) : 0;
  const int64_t panel = choices.pick(
      "panel", shorter_than(width / static_cast<double>(lanes), around(usual, {1, 2, 4, 8, 16, 32, 0})));

  const Name depth_blocks = block(draft, innermost, depth, top_loop);
  block(draft, top_loop, rows, top_loop);
  const Name panels = block(draft, vector, panel * lanes, top_loop);
  for (const Operand& operand : operands) {
    const Name at = !operand.is_private ? Name() : panels.empty() ? depth_blocks : panels;
    const bool transposes = operand.lane_dim + 1 != operand.rank;
    if (!transposes && (at.empty() || operand.rank < 2)) continue;
    if (choices.flip("pack " + original_of(operand.buffer).str(), true)) pack(draft, operand, at);
  }
  if (is_triangular && !panels.empty()) draft.apply("optimize_conditionals");
}

}  // namespace nestsmith::tuning
