// Random subscripts, and the growth of arrays to fit them.

#include <nestsmith/fuzz/generator/generator.h>

#include <algorithm>

namespace nestsmith::generator {
namespace {

Exprs exprs_of(const Indices& indices) {
  Exprs exprs(indices.size());
  std::ranges::transform(indices, exprs.begin(), &Index::expr);
  return exprs;
}

}  // namespace

Expr Cell::read() const { return load(array->name, array->type, exprs_of(subscripts)); }

Stmt store(const Cell& cell, const Expr& stored, std::optional<Op> update) {
  return statement(Store{{}, cell.array->name, exprs_of(cell.subscripts), cast(cell.type(), stored), update});
}

Index Generator::any_loop(Dice at) const {
  return place.loops.empty() ? fixed_index(at.between(0, 3)) : at.pick(place.loops);
}

Index Generator::any_index(Dice at) const {
  const Local* named =
      choose_local(at, 40, [](const Local& local) { return static_cast<bool>(local.index.expr); });
  return named != nullptr ? named->index : any_loop(at);
}

// The result may be negative.
Index Generator::varied(Dice at, const Index& index) {
  const int64_t small = at["small"].between(2, 4);
  const int64_t offset = at["offset"].between(-2, 2);
  const Index other = any_index(at["other"]);
  if (sometimes(at, Feature::Gathers, 30)) return index_from_data(at["data"], at["extent"].pick(axes_));
  if (sometimes(at, Feature::DivMod, 40)) {
    const int64_t divisor = at["divisor"].between(2, 7);
    switch (at["division"].below(5)) {
      case 0: return (index + offset) / small;
      case 1: return (index + offset) % divisor;
      case 2: return index % (divisor * 2) / small;
      case 3: return (index * small + other) / divisor % small;
      default: return index / small * small + (index * -1) % small;
    }
  }
  if (sometimes(at, Feature::Strides, 60)) {
    switch (at["stride"].below(5)) {
      case 0: return index * small + offset;
      case 1: return index * -1;
      case 2: return index + other;
      case 3: return index + other * -1;
      default: return other * small + index;
    }
  }
  if (sometimes(at, Feature::Clamps, 60)) {
    const Index limit = exactly(offset > 0 ? above(index.hi, {}) : Bound{});
    return offset > 0 ? at_most(index + offset, limit) : at_least(index + (offset - 1), limit);
  }
  if (at["fixed"].percent(30)) return fixed_index(small - 2);
  return offset != 0 && sometimes(at, Feature::Stencils, 100) ? other + offset : other;
}

// A loaded value, brought into 0..extent. The extent is positive.
Index Generator::index_from_data(Dice at, const Bound& extent) {
  // Reading an array that the kernel also writes gives dependences that no analysis can know.
  Array& source = at["any array"].percent(30)
                      ? array_to_read(at["array"])
                      : index_argument(Role::In, std::min<size_t>(place.loops.size(), 1));
  return index_from(at, fitted(source, loops_for(at["loops"], source.dims.size())).read(), extent);
}

Index Generator::index_from(Dice at, const Expr& data, const Bound& extent) const {
  const Expr whole = is_float(data.type()) ? cast(Type::I32, data * real(64, data.type())) : data;
  const Bound last = extent + -1;
  switch (at["confinement"].below(4)) {
    case 0:
    case 1: return {as_index(whole) % exactly(extent).expr, {0}, last};
    case 2: return {minimum(maximum(as_index(whole), integer(0)), exactly(last).expr), {0}, last};
    default: {
      const int64_t mask = at["mask"].pick({1, 3, 7});
      return {as_index(operation(Op::BitAnd, {whole, integer(mask, whole.type())})), {0}, {mask}};
    }
  }
}

// Loop variables to serve as subscripts: as a rule the innermost ones, in order.
Indices Generator::loops_for(Dice at, size_t rank) const {
  Indices chosen = place.loops;
  while (chosen.size() > rank) {
    const Dice own = at["drop"][chosen.size()];
    const uint64_t dropped = own["outermost"].percent(50) ? 0 : own.below(chosen.size());
    chosen.erase(chosen.begin() + static_cast<ptrdiff_t>(dropped));
  }
  while (chosen.size() < rank) chosen.push_back(any_loop(at["add"][chosen.size()]));
  if (at["shuffled"].percent(wildness_ / 2)) at["order"].shuffle(chosen);
  return chosen;
}

// Shifts the subscripts so that none is negative. Then grows the array to hold them or, where it may not grow
// so far, folds them into it.
Cell Generator::fitted(Array& array, Indices subscripts) {
  for (size_t d = 0; d < subscripts.size(); ++d) {
    Index& subscript = subscripts[d];
    if (!never_negative(subscript.lo)) subscript = subscript + exactly(above(subscript.lo * -1, {}));
    const bool fits = array.grows ? at_default_sizes(above(subscript.hi, {})) < array.limits[d]
                                  : above(array.dims[d], subscript.hi + 1) == array.dims[d];
    if (!fits) subscript = folded(array, d, subscript);
    array.dims[d] = above(array.dims[d], subscript.hi + 1);
  }
  return {&array, std::move(subscripts)};
}

Index Generator::folded(const Array& array, size_t dim, const Index& subscript) {
  const Bound extent = array.grows ? Bound{std::min<int64_t>(array.limits[dim], 7)} : array.dims[dim];
  if (extent == Bound{1}) return fixed_index(0);
  if (extent.is_constant() && may(Feature::DivMod)) return subscript % extent.least;
  return may(Feature::Clamps) ? at_most(subscript, exactly(extent + -1)) : fixed_index(0);
}

Cell Generator::cell_of(Dice at, Array& array) {
  Indices subscripts = loops_for(at["loops"], array.dims.size());
  for (size_t d = 0; d < subscripts.size(); ++d) {
    const Dice own = at["subscript"][d];
    Index& subscript = subscripts[d];
    const bool starts_late = subscript.lo.least > 0 && subscript.lo.is_constant();
    if (own["varied"].percent(wildness_)) {
      subscript = varied(own["variation"], subscript);
    } else if (starts_late && own["tight"].percent(50) && may(Feature::Stencils)) {
      subscript = subscript + -subscript.lo.least;  // in range only thanks to a guard or a late start
    } else if (sometimes(own, Feature::Stencils, 20)) {
      subscript = subscript + own["offset"].between(1, 2);
    }
  }
  return fitted(array, std::move(subscripts));
}

// Its array holds the cells that such loads reach, and no more.
Expr Generator::hazardous_load() {
  Index subscript = place.hazard;
  if (!subscript.expr) return {};
  if (subscript.lo.is_constant() && subscript.lo.least > 0 && may(Feature::Stencils))
    subscript = subscript + -subscript.lo.least;
  return fitted(slot('H', Role::In, 1, main_type_), {subscript}).read();
}

// A cell at a short distance, in either direction along each dimension.
Cell Generator::neighbour_of(Dice at, const Cell& cell) {
  Indices subscripts = cell.subscripts;
  for (size_t d = 0; d < subscripts.size(); ++d) {
    if (!at[d]["moves"].percent(60) || !may(Feature::Stencils)) continue;
    subscripts[d] = subscripts[d] + at[d].pick({-1, -1, -1, 1, 1, -2, 2, -4, 5});
  }
  return fitted(*cell.array, std::move(subscripts));
}

}  // namespace nestsmith::generator
