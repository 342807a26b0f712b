// Work that looks needless: expressions that seem to simplify, loads that seem to repeat, and code that seems
// not to change in its loop.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

// The expression's value is stored as it is, or nearly, so that a zero's sign or a NaN shows.
Block identity_statement(Generator& g, Dice at, uint64_t variant, bool of_values) {
  const Cell cell = result_cell(g, variant);
  const Type type = cell.type();
  if (of_values) {
    const Expr once = g.near_identity(at["identity"], g.perhaps_extreme(at, 45, g.leaf(at["leaf"], type)));
    return {store(cell, at["twice"].percent(25) ? g.near_identity(at["second identity"], once) : once)};
  }
  Block out;
  Index index = g.index_identity(at["identity"]);
  if (g.sometimes(at, Feature::Lets, 25)) index.expr = g.bind(out, index.expr);
  const uint64_t use = at["use"].below(5);
  if (use == 0 && g.may(Feature::Guards)) {
    out.push_back(
        g.branch(at, g.index_condition(at["test"], index), {store(cell, g.leaf(at["leaf"], type))}));
  } else if (use <= 2) {
    out.push_back(store(cell, g.fitted(g.argument(Role::In, 1, 0), {index}).read()));
  } else {
    out.push_back(store(cell, index.expr));
  }
  return out;
}

// Statements that use and change two cells, which may be one.
class ReloadDraft {
 public:
  ReloadDraft(Generator& g, Dice at, Array& array)
      : g_(g),
        at_(at),
        cell_(linked_cell(g, at["link"], array, false)),
        other_(at["same cell"].percent(45) ? cell_ : linked_cell(g, at["link"], array, true)),
        repeated_(cell_.read()) {
    if (at["in value"].percent(55))
      repeated_ = g.applied(at["operation"], draw_any_operator(at["op"], cell_.type()), repeated_, 0);
  }

  Block draw() {
    Block out;
    Expr held;
    if (at_["held"].percent(40) && g_.may(Feature::Lets)) held = g_.bind(out, repeated_);
    // A store before the first use may seem dead, or may be forwarded to it.
    if (at_["stores first"].percent(35))
      append(out, enclosed(at_["first store"], [&] { return change(at_["first change"], cell_); }));
    if (at_["uses first"].percent(held ? 25 : 80))
      append(out, enclosed(at_["first use"], [&] { return use(0, repeated_); }));
    append(out, enclosed(at_["store"], [&] { return change(at_["change"], other_); }));
    append(out, enclosed(at_["use"], [&] { return use(1, held ? with_stale(held) : repeated_); }));
    if (at_["stores last"].percent(25))
      append(out, enclosed(at_["last store"], [&] { return change(at_["last change"], cell_); }));
    return out;
  }

 private:
  Expr with_stale(const Expr& held) {
    const Expr other = at_["again"].percent(35) ? repeated_ : g_.leaf(at_["beside"], held.type());
    return combined(at_["stale"], other, held);
  }

  Block use(uint64_t variant, const Expr& used) { return {store(result_cell(g_, variant), used)}; }

  Block change(Dice at, const Cell& cell) {
    if (!at["in place"].percent(30) || !g_.may(Feature::InPlace)) return {write_to(g_, at, cell)};
    return {store(cell, stirred(repeated_, filler(g_, at["filler"], cell.type())))};
  }

  // Now and then under a guard, in the other arm of one, or in a loop.
  Block enclosed(Dice at, const Body& body) {
    if (at["in loop"].percent(8) && g_.place.trips * 2 <= Generator::max_trips)
      return {g_.loop(g_.draw_range(at["range"], {2}), body)};
    if (at["in else"].percent(6) && g_.may(Feature::Guards)) {
      const Expr test = g_.condition(at["test"], 0);
      return {g_.branch(at, test, use(2, repeated_), body())};
    }
    return perhaps_guarded(g_, at, 14, body);
  }

  Generator& g_;
  Dice at_;
  Cell cell_, other_;
  Expr repeated_;
};

// Its extent is negative at small sizes, or always.
Range too_short(Generator& g, Dice at, const Bound& extent) {
  const int64_t end = extent.is_constant() ? at["end"].between(-3, 1) : at["end"].between(-3, -1);
  return {fixed_index(0), g.exactly(extent + (end - extent.least))};
}

// Empty in some iterations of the loop around it, at some sizes, for some data or always.
Range sometimes_empty(Generator& g, Dice at, const Bound& extent, Array& written) {
  const int64_t start = at["late"].percent(40) && g.may(Feature::Starts) ? at["start"].between(1, 3) : 0;
  const uint64_t form = at["form"].below(10);
  if ((form < 4 || form == 7) && !g.place.loops.empty() && g.may(Feature::Triangles)) {
    const Index outer = g.any_loop(at["outer"]);
    return form == 0 ? Range{outer + 1, g.exactly(outer.hi)} : Range{fixed_index(start), outer};
  }
  if (form == 4 && g.may(Feature::DataBounds))
    return {fixed_index(start), g.index_from_data(at["data"], {start + 3})};
  // A bound is read once, whatever the loop then stores there.
  if (form == 5 && g.may(Feature::DataBounds))
    return {fixed_index(start), g.index_from(at, g.cell_of(at["cell"], written).read(), {start + 7})};
  return form == 6 ? too_short(g, at, extent) : g.draw_range(at["range"], extent);
}

// What `draw` gives when it cannot see the innermost loop.
template <class Draw>
auto invariantly(Generator& g, const Draw& draw) {
  const Generator::Excursion outside(g);
  g.place.loops.pop_back();
  return draw();
}

Expr fixed_load(Generator& g, Dice at, Array& written) {
  if (g.place.hazard.expr && at["hazard"].percent(65)) return g.hazardous_load();
  const size_t rank = std::min<size_t>(g.place.loops.size(), 1);
  return g.cell_of(at["cell"], at["written"].percent(55) ? written : g.argument(Role::In, rank, 2)).read();
}

Block invariant_statement(Generator& g, Dice at, Array& array, uint64_t variant) {
  const auto fixed_cell = [&] { return invariantly(g, [&] { return g.cell_of(at["cell"], array); }); };
  const auto fixed_value = [&](Type type) {
    return invariantly(g, [&] {
      const Expr loaded_once = converted(at, type, fixed_load(g, at, array));
      return at["bare"].percent(40)
                 ? loaded_once
                 : g.applied(at["operation"], draw_any_operator(at["op"], type), loaded_once, 0);
    });
  };
  switch (at["kind"].below(8)) {
    case 0:
    case 1:
      return invariantly(g, [&] { return Block{write_to(g, at["write"], g.cell_of(at["cell"], array))}; });
    case 2: return {write_to(g, at["write"], fixed_cell())};
    case 3:
    case 4: {
      if (!g.may(Feature::Guards)) break;
      const Expr test = invariantly(g, [&] {
        return at["on load"].percent(65) ? even_test(fixed_load(g, at, array)) : g.condition(at["test"], 1);
      });
      const Cell cell = result_cell(g, variant);
      Block otherwise;
      if (at["has else"].percent(50)) otherwise = {store(cell, filler(g, at["else"], cell.type()))};
      return {g.branch(at, test, {store(cell, filler(g, at["then"], cell.type()))}, std::move(otherwise))};
    }
    default: break;
  }
  const Cell cell = result_cell(g, variant);
  return flow_into(g, at["flow"], cell, fixed_value(cell.type()));
}

}  // namespace

Block identity_nest(Generator& g, Dice at) {
  // One step simplifies every statement, so several cost little more than one.
  const bool of_values = at["of values"].percent(50);
  const uint64_t statements = of_values ? at["statements"].between(4, 6) : at["statements"].between(2, 4);
  return g.nest(at["nest"], g.extents(usual_depth(g, of_values ? 1 : 2)), [&] {
    Block out;
    for (uint64_t position = 0; position < statements; ++position) {
      const Dice own = at["statement"][position];
      append(out, perhaps_guarded(g, own["guard"], of_values ? 4 : 15,
                                  [&] { return identity_statement(g, own, position, of_values); }));
    }
    return out;
  });
}

Block reload_nest(Generator& g, Dice at) {
  const size_t depth = usual_depth(g, 2);
  if (at["in tmp"].percent(20) && g.may(Feature::Temporaries)) {
    const std::vector<Bound> extents = g.extents(at["rank"].below(2));
    Array& array = g.new_array(at["array"], Role::Tmp, extents);
    const Block uses = g.nest(at["nest"], g.extents(depth), [&] { return ReloadDraft(g, at, array).draw(); });
    Block out = g.producer(at["producer"], array, [&](const Cell& cell) {
      return Block{store(cell, g.leaf(at["start"], cell.type()))};
    });
    out.insert(out.begin(), statement(g.declaration(array)));
    append(out, uses);
    return out;
  }
  Array& array = g.argument(Role::InOut, at["full"].percent(60) ? depth : at["rank"].below(depth + 1), 0);
  return g.nest(at["nest"], g.extents(depth), [&] { return ReloadDraft(g, at, array).draw(); });
}

Block invariant_nest(Generator& g, Dice at) {
  const size_t depth = std::max<size_t>(usual_depth(g, 3), at["deeper"].percent(60) ? 2 : 1);
  const std::vector<Bound> extents = g.extents(depth);
  Array& array = g.argument(Role::InOut, at["rank"].pick({0, 1, 1, 1}), 0);
  const Body body = [&] {
    Block out;
    const uint64_t statements = at["statements"].pick({1, 1, 2});
    for (uint64_t position = 0; position < statements; ++position) {
      const Dice own = at["statement"][position];
      append(out, perhaps_guarded(g, own["guard"], 18,
                                  [&] { return invariant_statement(g, own, array, position); }));
    }
    // A store that moves with the loop, and may hit the cell that seemed not to change.
    if (at["disturbed"].percent(35)) {
      const Cell cell = g.fitted(array, Indices(array.dims.size(), g.innermost()));
      out.insert(at["first"].percent(40) ? out.begin() : out.end(), write_to(g, at["disturbance"], cell));
    }
    return out;
  };
  const size_t inner = depth > 1 && at["two empty"].percent(25) ? 2 : 1;
  // The product of two negative extents is positive.
  const bool both_short = inner == 2 && at["both short"].percent(50);
  const auto doubtful_loop = [&](size_t level, const Body& inside) {
    const Dice own = at["range"][level];
    return Block{g.loop(
        both_short ? too_short(g, own, extents[level]) : sometimes_empty(g, own, extents[level], array),
        inside)};
  };
  return g.nest(at["outer"], std::span(extents).first(depth - inner), [&] {
    const Body innermost = [&] { return doubtful_loop(depth - 1, body); };
    return inner == 1 ? innermost() : doubtful_loop(depth - 2, innermost);
  });
}

}  // namespace nestsmith::generator
