// Calls where inlining, sharing or moving one needs care.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

Expr call_on_leaf(Generator& g, Dice at, Type type) {
  return g.function_call(at["call"], g.leaf(at["argument"], type), true);
}

Expr value_with_call(Generator& g, Dice at, Type type) {
  switch (at["form"].below(8)) {
    case 0:
    case 1: {
      // Its argument may be out of bounds where the arm is not taken.
      if (!g.may(Feature::Selects)) break;
      const Expr other = g.literal(at["other"], type);
      const Generator::Excursion narrowed(g);
      const Expr test = g.narrowing_condition(at["test"]);
      return select(test, call_on_leaf(g, at, type), other);
    }
    case 2: return g.function_call(at["outer"], call_on_leaf(g, at, type), true);
    case 3: {
      // One function twice, on the same argument or on another.
      const Expr second = g.leaf(at["same"].percent(50) ? at["argument"] : at["second"], type);
      return stirred(call_on_leaf(g, at, type), g.function_call(at["call"], second, true));
    }
    case 4: {
      const Generator::Excursion outside(g);
      g.place.loops.pop_back();
      return call_on_leaf(g, at, type);
    }
    default: break;
  }
  return call_on_leaf(g, at, type);
}

}  // namespace

Block call_loop(Generator& g, Dice at) {
  const uint64_t statements = at["statements"].between(1, 2);
  return g.nest(at["nest"], g.extents(usual_depth(g, at["deep"].percent(25) ? 2 : 1)), [&] {
    Block out;
    for (uint64_t position = 0; position < statements; ++position) {
      const Dice own = at["statement"][position];
      append(out, perhaps_guarded(g, own["guard"], 12, [&] {
               const Cell cell = result_cell(g, position);
               return Block{store(cell, value_with_call(g, own, cell.type()))};
             }));
    }
    return out;
  });
}

}  // namespace nestsmith::generator
