// Random loop nests, branches, stores and pipelines.

#include <nestsmith/fuzz/generator/generator.h>

#include <algorithm>

namespace nestsmith::generator {

Block Generator::block(int depth, int64_t statements) {
  const bool outermost = place_.loops.empty();
  if (place_.produced.size() < 3 && executions_ < enough_executions &&
      sometimes(Feature::Temporaries, outermost ? 55 : 12)) {
    return with_temporary(depth, statements);
  }
  const size_t indices = place_.indices.size();
  const size_t values = place_.values.size();
  const size_t produced = place_.produced.size();
  Block out;
  for (int64_t i = 0; i < statements && (i == 0 || executions_ < enough_executions); ++i) {
    if (sometimes(Feature::Lets, depth == 0 ? 35 : 10)) add_let(out);
    // Statements between loops make a nest imperfect.
    const bool shallow = statements > 1 && random_.percent(outermost ? 8 : 30);
    add_statement(out, shallow ? 0 : depth);
  }
  place_.indices.resize(indices);
  place_.values.resize(values);
  place_.produced.resize(produced);
  return out;
}

void Generator::add_statement(Block& out, int depth) {
  if (executions_ < enough_executions && sometimes(Feature::Guards, depth == 0 ? 25 : 8)) {
    out.push_back(branch(depth));
  } else if (depth == 0) {
    out.push_back(any_store());
    if (sometimes(Feature::Repeats, 50)) place_.values.push_back(out.back().as<Store>()->value);
  } else if (place_.loops.empty() && random_.percent(20)) {
    const Type type = draw_type();
    Array& result = new_array(Role::Out, type, std::max<size_t>(1, axes_.size() - random_.below(2)));
    std::copy_n(axes_.begin(), result.dims.size(), result.dims.begin());
    std::ranges::move(producer(result), std::back_inserter(out));
    place_.produced.push_back(&result);
  } else {
    const auto [lo, hi] = loop_bounds();
    const int64_t statements = random_.percent(depth == 1 ? 50 : 80) ? 1 : random_.between(2, 3);
    out.push_back(loop(lo, hi, [&] { return block(depth - 1, statements); }));
  }
}

void Generator::add_let(Block& out) {
  const Name name = fresh('v');
  executions_ += place_.trips;
  if (random_.percent(35)) {
    const Index index = varied(any_index());
    out.push_back(statement(Let{name, index.expr}));
    place_.indices.push_back({variable(name), index.lo, index.hi});
  } else {
    const Type type = loaded(draw_type());
    const Expr bound = sometimes(Feature::Constants, 25) ? literal(type) : value(type, 1);
    out.push_back(statement(Let{name, bound}));
    place_.values.push_back(variable(name, bound.type()));
  }
}

// A `tmp`, its producer, and a block that reads it. Now and then nothing does, which leaves dead stores.
Block Generator::with_temporary(int depth, int64_t statements) {
  const Type type = draw_type();
  const auto inner_loops = static_cast<size_t>(std::min(depth, 3));
  Array& array = new_array(Role::Tmp, type, random_.percent(75) ? inner_loops : random_.below(3));
  array.max_cells = max_trips / place_.trips;
  array.awaits_reader = random_.percent(92);
  executions_ += max_trips / 2;  // set aside for the producer
  place_.produced.push_back(&array);
  Block readers = block(depth, statements);
  place_.produced.pop_back();
  executions_ -= max_trips / 2;

  Block out = producer(array);
  out.insert(out.begin(), statement(declaration(array)));
  std::ranges::move(readers, std::back_inserter(out));
  return out;
}

// Statements that write every cell of the array, which grows no more.
Block Generator::producer(Array& array) {
  array.max_cells = 0;
  return nest_over(array, {}, [&](const Cell& cell) { return definition(cell); });
}

// Statements that give one cell its value: a formula, a reduction or a recurrence.
Block Generator::definition(const Cell& cell) {
  const Type type = loaded(cell.array->type);
  if (place_.trips * 2 <= max_trips && sometimes(Feature::Reductions, 40)) {
    const Op update = draw_update(type);
    const bool absorbs_zero = update == Op::Mul || update == Op::Div || update == Op::BitAnd;
    const Stmt first = store(cell, absorbs_zero ? leaf(type) : literal(type));
    const auto reduce = [&](const std::function<Block()>& body) {
      const auto [lo, hi] = loop_bounds();
      return Block{loop(lo, hi, body)};
    };
    const auto step = [&] { return Block{store(cell, update_operand(update, type), update)}; };
    const bool two_axes = place_.trips * 8 <= max_trips && random_.percent(30);
    return {first, two_axes ? reduce([&] { return reduce(step); })[0] : reduce(step)[0]};
  }
  const Expr formula = value(type, static_cast<int>(random_.between(1, 2)));
  if (cell.subscripts.empty() || !sometimes(Feature::InPlace, 20)) return {store(cell, formula)};
  Cell previous = cell;
  Index& along = previous.subscripts[random_.below(cell.subscripts.size())];
  const Expr has_previous = lt(integer(0), along.expr);
  along = along + -1;
  return {store(cell, select(has_previous, combined(read(previous), formula), formula))};
}

// Loops over the dimensions that `subscripts` does not cover yet, in row-major order.
Block Generator::nest_over(Array& array, Indices subscripts, const std::function<Block(const Cell&)>& body) {
  if (subscripts.size() == array.dims.size()) return body({&array, std::move(subscripts)});
  const int64_t start = sometimes(Feature::Starts, wildness_ / 2) ? random_.between(-2, 3) : 0;
  return {loop(fixed_index(start), exactly(array.dims[subscripts.size()] + start), [&] {
    subscripts.push_back(place_.loops.back() + -start);
    return nest_over(array, std::move(subscripts), body);
  })};
}

std::pair<Index, Index> Generator::loop_bounds() {
  const size_t depth = place_.loops.size();
  const Bound extent = depth < axes_.size() && random_.percent(90) ? axes_[depth] : random_.pick(axes_);
  Index lo = fixed_index(0);
  Index hi = exactly(extent);
  if (sometimes(Feature::Starts, 20 + wildness_)) {
    lo = fixed_index(random_.pick(std::array{1, 1, 1, 2, 3, -1, -2}));
    hi = hi + random_.between(-1, 2);
  }
  if (depth > 0 && sometimes(Feature::Triangles, 15 + wildness_)) {
    const Index outer = any_index() + random_.between(0, 1);
    switch (random_.below(6)) {
      case 0:
      case 1: hi = outer; break;
      case 2:
      case 3: lo = outer; break;
      case 4: std::tie(lo, hi) = std::pair(outer, outer + hi); break;
      default: std::tie(lo, hi) = std::pair(at_least(outer + -2, lo), at_most(outer + 2, hi)); break;
    }
  } else if (sometimes(Feature::DataBounds, wildness_ / 2)) {
    if (random_.percent(40)) lo = index_from_data({3});
    hi = index_from_data(extent + 2);
  } else if (sometimes(Feature::DivMod, wildness_ / 3)) {
    hi = (hi + 1) / 2;
  }
  const int64_t room = max_trips / place_.trips;
  if (at_default_sizes(hi.hi) - at_default_sizes(lo.lo) <= room) return {lo, hi};
  return {fixed_index(0), fixed_index(std::clamp<int64_t>(room, 1, 3))};
}

Stmt Generator::loop(const Index& lo, const Index& hi, const std::function<Block()>& body) {
  constexpr std::string_view letters = "ijklmpq";
  const Name name = fresh(letters[place_.loops.size() % letters.size()]);
  const int64_t trips = place_.trips;
  place_.trips *= std::max<int64_t>(1, at_default_sizes(hi.hi) - at_default_sizes(lo.lo));
  place_.loops.push_back({variable(name), lo.lo, hi.hi + -1});
  Block inside = body();
  place_.loops.pop_back();
  place_.trips = trips;
  return statement(Loop{name, lo.expr, hi.expr, std::move(inside)});
}

Stmt Generator::branch(int depth) {
  const Place outside = place_;
  const bool narrows = !place_.loops.empty() && random_.percent(35);
  If branch{narrows ? narrowing_condition() : condition(1)};
  branch.then_body = block(depth, random_.percent(75) ? 1 : 2);
  place_.loops = outside.loops;
  const auto* only = branch.then_body.size() == 1 ? branch.then_body[0].as<Store>() : nullptr;
  if (only != nullptr && !narrows && random_.percent(20)) {
    branch.else_body = {twin_of(*only)};
  } else if (random_.percent(35)) {
    branch.else_body = block(depth, 1);
  }
  if (sometimes(Feature::Hints, 20))
    branch.likelihood = random_.pick(std::array{Likelihood::Likely, Likelihood::Unlikely});
  place_ = outside;
  return statement(std::move(branch));
}

// The same kind of store to the same cell, for the other arm of a branch.
Stmt Generator::twin_of(const Store& first) {
  Store twin = first;
  const Type type = first.value.type();
  twin.value = first.update ? update_operand(*first.update, type) : value(type, 1);
  return statement(std::move(twin));
}

Stmt Generator::any_store() {
  Array& array = array_to_write();
  const Type type = loaded(array.type);
  Cell cell = cell_of(array);
  const int depth = static_cast<int>(random_.between(0, 2));
  if (!array.readable) return store(cell, value(type, depth));
  // A plain store that lacks a loop's subscript would keep only the last iteration's value.
  const bool revisited = cell.subscripts.size() < place_.loops.size();
  if (sometimes(Feature::Reductions, revisited ? 85 : 25)) {
    const Op update = draw_update(type);
    return store(cell, update_operand(update, type), update);
  }
  if (!sometimes(Feature::InPlace, 65)) return store(cell, value(type, depth));
  // A margin leaves room for neighbours on both sides.
  for (Index& subscript : cell.subscripts) subscript = subscript + (subscript.lo.least > 0 ? 0 : 1);
  cell = fitted(array, std::move(cell.subscripts));
  Expr old = read(neighbour_of(cell));
  if (random_.percent(35)) old = old + read(neighbour_of(cell));
  if (is_float(type)) old = old * real(0.5, type);
  const Op op = random_.pick(std::array{Op::Add, Op::Add, Op::Sub, is_float(type) ? Op::Max : Op::BitXor});
  return store(cell, operation(op, {old, value(type, depth / 2)}));
}

Stmt Generator::store(const Cell& cell, const Expr& stored, std::optional<Op> update) {
  executions_ += place_.trips;
  return statement(Store{{}, cell.array->name, exprs_of(cell.subscripts), stored, update});
}

}  // namespace nestsmith::generator
