// Two accesses to one array, and nothing else that a step could trip over: in one nest, or in adjacent ones.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

// One end of a link. At least one of the two ends writes.
Block link_end(Generator& g, Dice link, Array& array, bool second) {
  const Dice own = link["end"][second];
  const uint64_t kind = link["kind"].below(5);
  const bool reads = kind < 4 && (kind % 2 == 1) == second;
  return perhaps_guarded(g, own["guard"], 12, [&] {
    const Cell cell = linked_cell(g, link["cells"], array, second);
    if (reads) return flow_into(g, own["flow"], result_cell(g, 0), cell.read());
    // The same Dice at both ends gives the same operator.
    return Block{write_to(g, kind == 4 && link["alike"].percent(30) ? link["write"] : own["write"], cell)};
  });
}

// As a rule it has a subscript for each loop. A loop that is in none still carries dependences.
Array& linked_array(Generator& g, Dice at, size_t depth) {
  return g.argument(Role::InOut, at["full"].percent(72) ? depth : at["rank"].below(depth + 1),
                    at["variant"].below(2));
}

Block bystander(Generator& g, Dice at) {
  const Cell cell = result_cell(g, 1);
  return {store(cell, filler(g, at["value"], cell.type()))};
}

// A nest with a dependence of its own beside one with none, whose marks would not hold for the two fused.
Block unequal_neighbours(Generator& g, Dice at, const std::vector<Bound>& extents, Array& array) {
  Block plain = g.nest(at["nest"], extents, [&] { return bystander(g, at["bystander"]); });
  if (at["marked"].percent(70)) plain = {g.marked(at["marks"], plain[0])};
  Block linked = g.nest(at["nest"], extents, [&] {
    Block first = link_end(g, at["link"], array, false);
    return concatenated(std::move(first), link_end(g, at["link"], array, true));
  });
  return at["plain first"].percent(70) ? concatenated(plain, linked) : concatenated(linked, plain);
}

}  // namespace

Block dependence_nest(Generator& g, Dice at) {
  const size_t depth = usual_depth(g, 3);
  const std::vector<Bound> extents = g.extents(depth);
  Array& array = linked_array(g, at["array"], depth);
  const Dice link = at["link"];
  if (at["one store"].percent(50) && g.may(Feature::InPlace)) {
    return g.nest(at["nest"], extents, [&] {
      return perhaps_guarded(g, at["guard"], 10, [&] {
        const Cell written = linked_cell(g, link, array, false);
        return flow_into(g, at["flow"], written, linked_cell(g, link, array, true).read());
      });
    });
  }
  // In an imperfect nest, one end lies before or after the innermost loop.
  const size_t apart = depth > 1 && at["imperfect"].percent(25) ? 1 : 0;
  const bool second_is_inner = at["inner end"].percent(50);
  return g.nest(at["nest"], std::span(extents).first(depth - apart), [&] {
    Block out;
    for (const bool second : {false, true}) {
      const size_t own_loops = second == second_is_inner ? apart : 0;
      append(out, g.nest(at["inner"], std::span(extents).last(own_loops),
                         [&] { return link_end(g, link, array, second); }));
      if (!second && at["bystander"].percent(15)) append(out, bystander(g, at["between"]));
    }
    return out;
  });
}

Block adjacent_loops(Generator& g, Dice at) {
  const size_t depth = usual_depth(g, at["deep"].percent(25) ? 3 : 2);
  const std::vector<Bound> extents = g.extents(depth);
  const size_t shared = depth > 1 && at["enclosed"].percent(35) ? 1 : 0;
  Array& array = linked_array(g, at["array"], depth);
  if (at["one loop"].percent(18)) return unequal_neighbours(g, at, extents, array);
  // Of three loops, any two may hold the link.
  const uint64_t count = at["three"].percent(25) ? 3 : 2;
  const uint64_t unlinked = count == 3 ? at["unlinked"].below(3) : count;
  return g.nest(at["outer"], std::span(extents).first(shared), [&] {
    Block out;
    bool second = false;
    for (uint64_t position = 0; position < count; ++position) {
      const Dice own = at["loop"][position];
      std::vector<Bound> own_extents(extents.begin() + static_cast<ptrdiff_t>(shared), extents.end());
      if (own["uneven"].percent(15))
        own_extents[0] = above(own_extents[0] + own["excess"].pick({-2, -1, 1, 3}), {1});
      const Body body = [&] {
        return position == unlinked ? bystander(g, own) : link_end(g, at["link"], array, second);
      };
      const Body loops = [&] {
        return g.nest(own["own range"].percent(20) ? own["nest"] : at["nest"], own_extents, body);
      };
      if (own["tests array"].percent(4) && g.may(Feature::Guards)) {
        const Expr test = even_test(g.cell_of(own["tested"], array).read());
        out.push_back(g.branch(own, test, loops()));
      } else {
        append(out, perhaps_guarded(g, own["guard"], 7, loops));
      }
      second |= position != unlinked;
    }
    return out;
  });
}

}  // namespace nestsmith::generator
