// The choice of a motif, and the pieces that motifs share.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

#include <algorithm>

namespace nestsmith::generator {
namespace {

Block free_nest(Generator& g, Dice at) {
  g.place.reads_inputs_only = false;
  return g.block(at, static_cast<int>(g.axes().size()), at["statements"].pick({1, 1, 2}));
}

struct Motif {
  Feature feature;
  uint64_t weight;
  Block (*draw)(Generator&, Dice);
};

constexpr std::array motifs = {Motif{Feature::FreeNests, 16, free_nest},
                               Motif{Feature::Dependences, 15, dependence_nest},
                               Motif{Feature::AdjacentLoops, 11, adjacent_loops},
                               Motif{Feature::Pipelines, 9, pipeline},
                               Motif{Feature::Scratch, 6, scratch_nest},
                               Motif{Feature::Accumulators, 9, accumulator_nest},
                               Motif{Feature::Identities, 10, identity_nest},
                               Motif{Feature::Reloads, 6, reload_nest},
                               Motif{Feature::Invariants, 6, invariant_nest},
                               Motif{Feature::Pressure, 2, pressure_loop},
                               Motif{Feature::LongLoops, 11, long_loop},
                               Motif{Feature::Feedback, 7, feedback_nest},
                               Motif{Feature::Calls, 6, call_loop}};

// When the motif runs a race that it wins in proportion to its weight: at its first hit among many throws.
uint64_t finishing_time(const Motif& motif, Dice at) {
  constexpr uint64_t sides = 64;
  uint64_t throws = 0;
  while (at[throws].below(sides) >= motif.weight) ++throws;
  return throws << 32U | at["tie"].bits() >> 32U;
}

// Forms whose distance is not one constant. `own` is true for just one of the two cells.
Index bent(Generator& g, Dice at, const Index& index, bool own) {
  const int64_t small = at["small"].between(2, 3);
  const Index other = g.any_loop(at["other"]);
  const Bound extent = above(index.hi + at["nudge"].pick({0, 1, 1}), {1});
  const uint64_t form = at["form"].below(13);
  if (form < 6 && !g.may(Feature::Strides)) return index;
  switch (form) {
    case 0: return index * small;
    case 1: return own ? index * small : index * at["factor"].pick({1, 1, 2, 4});
    case 2: return own || at["both"].percent(40) ? index * -1 : index;
    case 3:
    case 4: return index + other * at["sign"].pick({1, 1, -1});
    case 5: {
      // Rows laid end to end, which overlap if the extent is one short.
      const bool is_bounded = other.lo.is_constant() && other.hi.is_constant() && other.lo.least >= 0;
      return (is_bounded ? other * g.exactly(extent) : other * small) + index;
    }
    case 6:
    case 7:
      return own ? g.exactly(at["cell"].pick<Bound>({{0}, {0}, {1}, {small}, above(index.hi, {}), extent}))
                 : index;
    case 8: {
      const Bound distance = at["own extent"].percent(60) ? extent : at["axis"].pick(g.axes());
      return own && g.may(Feature::Stencils) ? index + g.exactly(distance) : index;
    }
    case 9:
    case 10:
      if ((!own && at["both"].percent(50)) || !g.may(Feature::DivMod)) return index;
      return form == 9 ? index / small : index % at["modulus"].pick({2, 3, 4, 8});
    case 11: return own && g.may(Feature::Clamps) ? at_most(index + 1, g.exactly(extent + -1)) : index;
    default: return own && g.may(Feature::Gathers) ? g.index_from_data(at["data"], extent) : index;
  }
}

// Long ones lie around the widths of vectors and the loop's extent.
int64_t draw_distance(Dice at, int64_t last, uint64_t long_percent) {
  const int64_t sign = at["sign"].pick({-1, 1});
  if (!at["long"].percent(long_percent)) return sign * at["short"].pick({0, 0, 0, 1, 1, 1, 1, 1, 2});
  const auto distance = at["length"].pick<int64_t>({2, 3, 3, 4, 5, 7, 7, 8, 9, 15, 16, last, last + 1});
  return sign * (distance <= last + 1 ? distance : 3);
}

}  // namespace

Block draw_part(Generator& g, Dice at) {
  std::array<std::pair<uint64_t, size_t>, motifs.size()> order;
  for (size_t i = 0; i < motifs.size(); ++i)
    order[i] = {finishing_time(motifs[i], at["race"][motifs[i].feature]), i};
  std::ranges::sort(order);
  g.place.reads_inputs_only = true;
  for (const auto& [time, position] : order) {
    const Motif& motif = motifs[position];
    if (g.may(motif.feature)) return motif.draw(g, at[motif.feature]);
  }
  return free_nest(g, at[Feature::FreeNests]);
}

size_t usual_depth(const Generator& g, size_t most) { return std::min(g.axes().size(), most); }

Expr filler(Generator& g, Dice at, Type type) { return g.value(at, type, at["depth"].pick({0, 0, 1})); }

Cell result_cell(Generator& g, uint64_t variant) {
  const Indices& loops = g.place.loops;
  const size_t rank = std::min(loops.size(), Generator::max_rank);
  return g.fitted(g.argument(Role::Out, rank, variant),
                  {loops.end() - static_cast<ptrdiff_t>(rank), loops.end()});
}

Cell linked_cell(Generator& g, Dice at, Array& array, bool second) {
  const size_t rank = array.dims.size();
  Indices subscripts = g.loops_for(at["loops"], rank);
  const bool own = at["side"].percent(50) == second;
  if (own && rank > 1 && at["transposed"].percent(8)) std::swap(subscripts[rank - 2], subscripts[rank - 1]);
  for (size_t d = 0; d < rank; ++d) {
    Index& subscript = subscripts[d];
    const uint64_t long_percent = rank == 1 ? 35 : (d + 1 == rank ? 15 : 5);
    const int64_t distance = draw_distance(at["distance"][d], g.at_default_sizes(subscript.hi), long_percent);
    if (at["bends"].percent(35) && at["bent"].below(rank) == d)
      subscript = bent(g, at["bend"], subscript, own);
    if (distance != 0 && (distance > 0) == second && g.may(Feature::Stencils))
      subscript = subscript + std::abs(distance);
  }
  return g.fitted(array, std::move(subscripts));
}

Block flow_into(Generator& g, Dice at, const Cell& cell, const Expr& source) {
  const Type type = cell.type();
  const auto fresh = [&] { return filler(g, at["filler"], type); };
  switch (at["route"].below(20)) {
    case 0: return {store(cell, source)};
    case 1:
    case 2: {
      if (!g.may(Feature::Lets)) break;
      Block out;
      const Expr named = g.bind(out, source);
      out.push_back(store(cell, stirred(named, fresh())));
      return out;
    }
    case 3:
    case 4:
      if (!g.may(Feature::Guards)) break;
      return {g.branch(at, even_test(source), {store(cell, fresh())})};
    case 5:
      if (!g.may(Feature::Selects)) break;
      return {
          store(cell, select(g.condition(at["test"], 0), g.leaf(at["arm"], type), stirred(source, fresh())))};
    case 6:
      if (!g.may(Feature::Gathers)) break;
      return {store(cell, g.fitted(g.argument(Role::In, 1, 0), {g.index_from(at, source, {5})}).read())};
    case 7: {
      if (g.place.trips * 4 > Generator::max_trips || !g.may(Feature::DataBounds)) break;
      const Range range{fixed_index(0), g.index_from(at, source, {4})};
      return {g.loop(range, [&] { return Block{store(cell, fresh() + cast(type, g.innermost().expr))}; })};
    }
    case 8:
      if (!g.may(Feature::Functions)) break;
      return {store(cell, stirred(g.function_call(at["call"], source), fresh()))};
    default: break;
  }
  return {store(cell, stirred(source, fresh()))};
}

Expr scaled_for(const Cell& cell, const Expr& value) {
  return is_narrow(cell.array->type) ? value * (bytes_of(cell.array->type) == 1 ? 7 : 1001) : value;
}

Stmt write_to(Generator& g, Dice at, const Cell& cell) {
  const Expr stored =
      at["literal"].percent(10) ? g.literal(at["value"], cell.type()) : filler(g, at["value"], cell.type());
  if (!at["updates"].percent(30) || !g.may(Feature::Reductions)) return store(cell, stored);
  const Op update = draw_update(at["update"], cell.type());
  return store(cell, update_operand(at["operand"], update, scaled_for(cell, stored)), update);
}

Block perhaps_guarded(Generator& g, Dice at, uint64_t percent, const Body& body) {
  if (!at["guarded"].percent(percent) || !g.may(Feature::Guards)) return body();
  const Generator::Excursion narrowed(g);
  const bool narrows = !g.place.loops.empty() && at["narrows"].percent(25);
  const Expr test = narrows ? g.narrowing_condition(at["test"]) : g.condition(at["test"], 1);
  return {g.branch(at, test, body())};
}

}  // namespace nestsmith::generator
