#include <nestsmith/tune/jamming.h>

#include <algorithm>

namespace nestsmith::tuning {
namespace {

// Would scalar iterations each wait for the one before?
bool is_one_chain(const Leaf& leaf) {
  const auto is_read_back = [&](const Touch& store) {
    return store.writes && std::ranges::any_of(leaf.touches, [&](const Touch& other) {
             return other.buffer == store.buffer && !other.writes;
           });
  };
  return leaf.accumulates() || std::ranges::any_of(leaf.touches, is_read_back);
}

double promise_of_jamming(const Leaf& leaf, size_t place, std::optional<size_t> vector) {
  const auto is_shared = [&](const Touch& touch) {
    return !touch.writes && touch.moves_with(leaf.last()) && !touch.moves_with(place) &&
           (!vector || touch.moves_with(*vector));
  };
  const auto is_updated_again = [&](const Touch& touch) {
    return touch.writes && !touch.moves_with(place) && touch.declared_depth <= place;
  };
  const bool shares = std::ranges::any_of(leaf.touches, is_shared);
  const bool hides_latency = !vector && place + 1 == leaf.last() && is_one_chain(leaf);
  const bool shares_shuffles =
      vector == leaf.last() && std::ranges::any_of(leaf.touches, [&](const Touch& touch) {
        return !touch.writes && touch.strides[place] == 1 && touch.strides.back() > longest_shuffled;
      });
  const bool pays = std::ranges::none_of(leaf.touches, is_updated_again) &&
                    ((shares && leaf.accumulates()) || hides_latency || shares_shuffles);
  if (pays) return 2 + 0.01 * static_cast<double>(place);
  return shares ? 0.6 : 0.25;
}

int64_t count_guards(const Site& loop) {
  return std::ranges::count_if(loop.inside(), [](const Site& site) { return site.is<If>(); });
}

// Copies whose inner bounds differ cannot share loops that declare a tmp, and copies that depend on the row
// before must trail it.
bool prepare_and_jam(Draft& draft, Name label, const Jam& jam) {
  const std::optional<Leaf> leaf = leaf_at(draft.outline(), label);
  const std::optional<size_t> place = leaf ? leaf->place_of(jam.loop) : std::nullopt;
  if (!place || leaf->var(*place) != jam.loop || *place == leaf->last()) return false;
  const Name inner = leaf->var(*place + 1);
  Names tmps;
  for (const Site& site : leaf->chain[*place + 1]->inside()) {
    if (site.is<Buffer>()) tmps.push_back(site.buffer().name);
  }
  return draft.attempt([&] {
    for (const Name tmp : tmps) draft.apply("expand {} along {}", tmp, inner);
    if (tmps.empty()) draft.apply("skew {} by 1 along {}", inner, jam.loop);
    return draft.apply("unroll_jam {} by {}", jam.loop, jam.rows);
  });
}

}  // namespace

Jam plan_jam(const Leaf& leaf, std::optional<size_t> vector, const std::set<Name>& taken,
             const Machine& machine, LeafChoices& choices) {
  std::vector<double> weights(leaf.chain.size());
  for (size_t place = 0; place < leaf.last(); ++place) {
    if (place != vector && leaf.trips[place] >= 2 && !taken.contains(original_of(leaf.var(place))))
      weights[place] = promise_of_jamming(leaf, place, vector);
  }
  const std::optional<size_t> place = choices.pick_loop("jam", leaf, weights, 1);
  const bool is_tile = vector && *vector != leaf.last() && leaf.accumulates();
  const auto sums = std::max<int64_t>(1, std::ranges::count_if(leaf.touches, &Touch::writes));
  Jam jam;
  if (vector) {
    const bool needs_more_chains = is_tile && !place && sums == 1 && !transposes(leaf, *vector);
    jam.lanes = pick_lanes(leaf, machine, choices, needs_more_chains ? 4 : 2);
  }
  if (!place) return jam;

  int64_t usual = !vector && leaf.accumulates() ? 8 : 4;
  if (is_tile) {
    // The rest of the registers hold the operands.
    const int64_t in_a_row = sums * std::max<int64_t>(1, jam.lanes / lanes_in_register(leaf, machine));
    usual = std::clamp<int64_t>(machine.vector_registers * 3 / 4 / in_a_row, 2, 12);
  }
  jam.loop = leaf.var(*place);
  jam.rows = std::min(choices.pick("rows abreast", around(usual, {2, 3, 4, 5, 6, 8, 12})),
                      fixed_trips(*leaf.chain[*place]).value_or(INT64_MAX));
  return jam;
}

bool jam_rows(Draft& draft, Name label, const Jam& jam, LeafChoices& choices) {
  const Site* before = draft.loop(jam.loop);
  if (before == nullptr) return false;
  const int64_t guards = count_guards(*before);
  const int64_t leftovers = fixed_trips(*before).value_or(0) % jam.rows;
  if (!draft.apply("unroll_jam {} by {}", jam.loop, jam.rows) && !prepare_and_jam(draft, label, jam))
    return false;
  const Site* jammed = draft.loop(jam.loop);
  const bool is_ragged = count_guards(*jammed) > guards * jam.rows;
  if (const Site* rest = jammed->next(); leftovers >= 2 && rest != nullptr && rest->is<Loop>())
    draft.apply("unroll_jam {} by {}", rest->loop().var, leftovers);
  if (is_ragged && choices.flip("cut ragged rows", true)) draft.apply("optimize_conditionals");
  return true;
}

}  // namespace nestsmith::tuning
