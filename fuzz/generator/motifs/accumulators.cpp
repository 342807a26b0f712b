// Reductions, and loops that one statement keeps from being reductions.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

Stmt accumulate_into(Generator& g, Dice at, const Cell& cell, Op update) {
  const Type type = cell.type();
  // A term that changes with every loop, so that each one that is lost or repeated shows.
  const size_t rank = std::min(g.place.loops.size(), Generator::max_rank);
  Expr term = converted(at, type, g.cell_of(at["cell"], g.argument(Role::In, rank, 0)).read());
  term = g.perhaps_extreme(at, 6, term);
  if (at["product"].percent(35)) term = term * g.leaf(at["factor"], type);
  if (at["longer"].percent(25)) term = combined(at, term, filler(g, at["filler"], type));
  return store(cell, update_operand(at["operand"], update, scaled_for(cell, term)), update);
}

// Now and then it reads the array itself, or is spelled out with its operands in either order.
Stmt main_update(Generator& g, Dice at, const Cell& cell, Op update) {
  Stmt plain = accumulate_into(g, at, cell, update);
  if (!at["reads itself"].percent(12) || !g.may(Feature::InPlace)) return plain;
  const Expr& term = plain.as<Store>()->value;
  if (at["compound"].percent(50))
    return store(cell, stirred(g.neighbour_of(at["neighbour"], cell).read(), term), update);
  return store(
      cell, operation(update, at["order"].percent(50) ? Exprs{cell.read(), term} : Exprs{term, cell.read()}));
}

// The innermost body.
Block updates_of(Generator& g, Dice at, const Cell& cell) {
  const Type type = cell.type();
  // Truncation does not commute with min and max, as it does with the others.
  const bool truncates = is_narrow(cell.array->type) && at["extreme"].percent(25);
  const Op update = truncates ? at["update"].pick({Op::Min, Op::Max}) : draw_update(at["update"], type);
  Block out =
      perhaps_guarded(g, at["guard"], 15, [&] { return Block{main_update(g, at["first"], cell, update)}; });
  Block twist;
  switch (at["twist"].below(16)) {
    case 0: twist = {accumulate_into(g, at["second"], cell, update)}; break;
    case 1:
    case 2: twist = {accumulate_into(g, at["second"], cell, draw_update(at["other update"], type))}; break;
    case 3: twist = {write_to(g, at["second"], g.neighbour_of(at["neighbour"], cell))}; break;
    case 4:
    case 5: twist = flow_into(g, at["scan"], result_cell(g, 0), cell.read()); break;
    case 6:
      twist = flow_into(g, at["scan"], result_cell(g, 0), g.neighbour_of(at["neighbour"], cell).read());
      break;
    case 7:
      twist = perhaps_guarded(g, at["reset"], 100,
                              [&] { return Block{store(cell, g.literal(at["second"], type))}; });
      break;
    case 8: {
      const Cell other = g.cell_of(at["other cell"], g.argument(Role::InOut, at["other rank"].below(2), 2));
      twist = {accumulate_into(g, at["second"], other, draw_update(at["other update"], other.type()))};
      break;
    }
    default: break;
  }
  out.insert(at["twist first"].percent(30) ? out.begin() : out.end(), twist.begin(), twist.end());
  return out;
}

// The cell may move with the loops, and meet itself again: a histogram, a convolution, or every other row.
Cell moving_cell(Generator& g, Dice at, size_t depth) {
  const size_t rank = at["rank"].below(std::max<size_t>(depth, 2));
  Indices subscripts = g.loops_for(at["loops"], rank);
  if (rank > 0 && (rank == depth || at["moves"].percent(25))) {
    Index& last = subscripts.back();
    const uint64_t form = at["form"].below(4);
    if (form == 0 && g.may(Feature::Gathers)) last = g.index_from_data(at["data"], {5});
    if (form == 1 && g.may(Feature::Strides)) last = last + g.any_loop(at["other"]);
    if (form == 2 && g.may(Feature::DivMod)) last = at["divides"].percent(50) ? last / 3 : last % 3;
    if (form == 3) last = fixed_index(at["fixed"].between(0, 2));
  }
  return g.fitted(g.argument(Role::InOut, rank, at["variant"].below(2)), std::move(subscripts));
}

}  // namespace

Block accumulator_nest(Generator& g, Dice at) {
  const size_t depth = std::max<size_t>(usual_depth(g, 3), at["deeper"].percent(40) ? 2 : 1);
  const std::vector<Bound> extents = g.extents(depth);
  if (at["perfect"].percent(60)) {
    return g.nest(at["nest"], extents,
                  [&] { return updates_of(g, at["updates"], moving_cell(g, at["cell"], depth)); });
  }
  // Set, reduce and use, inside the loops that the cell belongs to.
  const size_t kept = at["kept"].below(depth);
  return g.nest(at["outer"], std::span(extents).first(kept), [&] {
    const bool is_local = at["local"].percent(45) && g.may(Feature::Temporaries);
    const Cell cell = is_local ? Cell{&g.new_array(at["array"], Role::Tmp, {})}
                               : g.fitted(g.argument(Role::InOut, kept, 0), g.place.loops);
    Block out;
    if (is_local) out.push_back(statement(g.declaration(*cell.array)));
    out.push_back(store(cell, at["literal"].percent(50) ? g.literal(at["start"], cell.type())
                                                        : g.leaf(at["start"], cell.type())));
    append(out, g.nest(at["inner"], std::span(extents).subspan(kept),
                       [&] { return updates_of(g, at["updates"], cell); }));
    if (is_local || at["used"].percent(40))
      append(out, flow_into(g, at["use"], result_cell(g, 1), cell.read()));
    return out;
  });
}

}  // namespace nestsmith::generator
