// Random subscripts, and the growth of arrays to fit them.

#include <nestsmith/fuzz/generator/generator.h>

#include <algorithm>

namespace nestsmith::generator {

Index Generator::any_index() {
  if (!place_.indices.empty() && random_.percent(40)) return random_.pick(place_.indices);
  return place_.loops.empty() ? fixed_index(random_.between(0, 3)) : random_.pick(place_.loops);
}

// The result may be negative.
Index Generator::varied(const Index& index) {
  const int64_t small = random_.between(2, 4);
  const int64_t offset = random_.between(-2, 2);
  if (sometimes(Feature::Gathers, 30)) return index_from_data(random_.pick(axes_));
  if (sometimes(Feature::DivMod, 40)) {
    const int64_t other = random_.between(2, 7);
    switch (random_.below(5)) {
      case 0: return (index + offset) / small;
      case 1: return (index + offset) % other;
      case 2: return index % (other * 2) / small;
      case 3: return (index * small + any_index()) / other % small;
      default: return index / small * small + (index * -1) % small;
    }
  }
  if (sometimes(Feature::Strides, 60)) {
    switch (random_.below(5)) {
      case 0: return index * small + offset;
      case 1: return index * -1;
      case 2: return index + any_index();
      case 3: return index + any_index() * -1;
      default: return any_index() * small + index;
    }
  }
  if (sometimes(Feature::Clamps, 60)) {
    const Index limit = exactly(offset > 0 ? above(index.hi, {}) : Bound{});
    return offset > 0 ? at_most(index + offset, limit) : at_least(index + (offset - 1), limit);
  }
  return random_.percent(30) ? fixed_index(small - 2) : any_index() + offset;
}

// A loaded value, brought into 0..extent. The extent is positive.
Index Generator::index_from_data(const Bound& extent) {
  // Reading an array that the kernel also writes gives dependences that no analysis can know.
  Array* source = arguments_.empty() ? nullptr : random_.pick(arguments_);
  if (source == nullptr || !source->readable || is_float(source->type)) {
    const Type type = random_.pick(std::array{Type::I32, Type::I32, Type::I64, Type::U8, Type::I16});
    source = &new_array(Role::In, type, std::min<size_t>(place_.loops.size(), 1));
  }
  Indices subscripts = loops_for(source->dims.size());
  const Expr data = read(fitted(*source, std::move(subscripts)));
  const Bound last = extent + -1;
  switch (random_.below(3)) {
    case 0: return {as_index(data) % exactly(extent).expr, {0}, last};
    case 1: return {minimum(maximum(as_index(data), integer(0)), exactly(last).expr), {0}, last};
    default: {
      const int64_t mask = random_.pick(std::array{1, 3, 7});
      return {as_index(operation(Op::BitAnd, {data, integer(mask, data.type())})), {0}, {mask}};
    }
  }
}

// Shifted just enough never to be negative.
Index Generator::lifted(const Index& index) const {
  return never_negative(index.lo) ? index : index + exactly(above(index.lo * -1, {}));
}

// Loop variables to serve as subscripts: as a rule the innermost ones, in order.
Indices Generator::loops_for(size_t rank) {
  Indices chosen = place_.loops;
  while (chosen.size() > rank) {
    const uint64_t dropped = random_.percent(50) ? 0 : random_.below(chosen.size());
    chosen.erase(chosen.begin() + static_cast<ptrdiff_t>(dropped));
  }
  while (chosen.size() < rank) chosen.push_back(any_index());
  if (random_.percent(wildness_ / 2)) random_.shuffle(chosen);
  return chosen;
}

// Grows the array to hold the subscripts or, where it may not grow, folds them into it.
Cell Generator::fitted(Array& array, Indices subscripts) {
  for (size_t d = subscripts.size(); d-- > 0;) {
    Index& subscript = subscripts[d];
    subscript = lifted(subscript);
    const Bound before = std::exchange(array.dims[d], above(array.dims[d], subscript.hi + 1));
    if (array.dims[d] == before) continue;
    int64_t cells = 1;
    for (const Bound& dim : array.dims) cells *= at_default_sizes(dim);
    if (cells <= array.max_cells) continue;
    array.dims[d] = before;
    if (before == Bound{1}) {
      subscript = fixed_index(0);
    } else if (before.is_constant() && uses(Feature::DivMod)) {
      subscript = subscript % before.least;
    } else {
      subscript = at_most(subscript, exactly(before + -1));
    }
  }
  return {&array, std::move(subscripts)};
}

Cell Generator::cell_of(Array& array) {
  Indices subscripts = loops_for(array.dims.size());
  for (Index& subscript : subscripts) {
    if (random_.percent(wildness_)) {
      subscript = varied(subscript);
    } else if (subscript.lo.least > 0 && subscript.lo.is_constant() && random_.percent(40)) {
      subscript = subscript + -subscript.lo.least;  // in range only thanks to a guard or a late start
    } else if (sometimes(Feature::Stencils, 30)) {
      subscript = subscript + random_.between(-1, 2);
    }
  }
  return fitted(array, std::move(subscripts));
}

// A cell at a short distance, in either direction along each dimension.
Cell Generator::neighbour_of(const Cell& cell) {
  Indices subscripts = cell.subscripts;
  for (Index& subscript : subscripts) {
    if (random_.percent(60))
      subscript = subscript + random_.pick(std::array{-1, -1, -1, 1, 1, -2, 2, -4, 5, 17});
  }
  return fitted(*cell.array, std::move(subscripts));
}

Exprs Generator::exprs_of(const Indices& indices) {
  Exprs exprs(indices.size());
  std::ranges::transform(indices, exprs.begin(), &Index::expr);
  return exprs;
}

Expr Generator::read(const Cell& cell) {
  return load(cell.array->name, cell.array->type, exprs_of(cell.subscripts));
}

}  // namespace nestsmith::generator
