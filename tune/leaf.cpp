#include <nestsmith/transforms/rewrite/estimates.h>
#include <nestsmith/tune/leaf.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

const Site* last_store_in(const Site& loop) {
  const Site* last = nullptr;
  for (const Site& site : loop.inside()) {
    if (site.is<Store>()) last = &site;
  }
  return last;
}

}  // namespace

Leaf::Leaf(const Outline& outline, const Site& innermost) {
  for (const Site* loop = &innermost; loop != nullptr; loop = loop->enclosing_loop())
    chain.insert(chain.begin(), loop);
  std::vector<Strides> strides;
  for (const Site* loop : chain) {
    trips.push_back(usual_trips(outline, *loop));
    strides.emplace_back(outline, *loop);
  }
  for (const Site& site : innermost.inside()) {
    arithmetic += arithmetic_in(site);
    for_each_cell(*site.stmt, [&](Name name, const Exprs& indices, bool writes) {
      const auto is_same = [&](const Touch& known) {
        return known.buffer->name == name && known.writes == writes && *known.indices == indices;
      };
      if (std::ranges::any_of(touches, is_same)) return;
      Touch touch{outline.scope(site).buffer(name), &indices, writes, writes && site.store().update, {}, 0};
      for (const Strides& along : strides) {
        touch.strides.push_back(along.of_cell(*touch.buffer, indices).value_or(INFINITY));
        touch.declared_depth += along.is_local(name) ? 1 : 0;
      }
      touches.push_back(std::move(touch));
    });
  }
}

std::optional<size_t> Leaf::place_of(Name loop) const {
  std::optional<size_t> copy;
  for (size_t place = 0; place < chain.size(); ++place) {
    if (var(place) == loop) return place;
    if (original_of(var(place)) == original_of(loop)) copy = place;
  }
  return copy;
}

double Leaf::trips_inside(size_t place) const {
  return std::ranges::fold_left(std::span(trips).subspan(place + 1), 1.0, std::multiplies());
}

bool Leaf::accumulates() const {
  return std::ranges::any_of(touches, [&](const Touch& touch) {
    return touch.writes && !touch.moves_with(last()) && touch.declared_depth <= last();
  });
}

std::vector<LeafName> leaves_of(const Outline& outline) {
  std::vector<LeafName> leaves;
  double total = 0;
  for (const Site* loop : outline.loops()) {
    const Site* store = (*loop->stmt)->loop_depth == 1 ? last_store_in(*loop) : nullptr;
    if (store == nullptr) continue;
    double work = 1;
    for (const Site& site : loop->inside()) work += 1 + arithmetic_in(site);
    for (const Site* around = loop; around != nullptr; around = around->enclosing_loop())
      work *= usual_trips(outline, *around);
    leaves.push_back({store->store().label, work});
    total += work;
  }
  for (LeafName& leaf : leaves) leaf.share /= total;
  std::ranges::stable_sort(leaves, std::greater(), &LeafName::share);
  return leaves;
}

std::optional<Leaf> leaf_at(const Outline& outline, Name label) {
  const auto store = std::ranges::find_if(
      outline.sites(), [&](const Site& site) { return site.is<Store>() && site.store().label == label; });
  const Site* loop = store != outline.sites().end() ? store->enclosing_loop() : nullptr;
  if (loop == nullptr || (*loop->stmt)->loop_depth > 1) return std::nullopt;
  return Leaf(outline, *loop);
}

Name original_of(Name name) {
  const std::string_view text = name.text();
  const size_t end = text.find_last_not_of("0123456789");
  const bool has_suffix =
      end != std::string_view::npos && end > 0 && end + 1 < text.size() && text[end] == '_';
  return has_suffix ? original_of(Name(text.substr(0, end))) : name;
}

std::optional<int64_t> fixed_trips(const Site& loop) { return (loop.loop().hi - loop.loop().lo).as_int(); }

}  // namespace nestsmith::tuning
