// Blocks in any arrangement: loops, branches, lets, temporaries and stores.

#include <nestsmith/fuzz/generator/generator.h>

#include <algorithm>

namespace nestsmith::generator {
namespace {

// Past this crowd, blocks get no optional statement.
constexpr int64_t full_crowd = 4;
constexpr int most_temporaries = 2;  // of one block

}  // namespace

Block Generator::block(Dice at, int depth, int64_t statements) {
  return with_temporaries(at, depth, statements, 0);
}

// A `tmp`, its producer, and a block that reads it. Now and then nothing does, which leaves dead stores.
Block Generator::with_temporaries(Dice at, int depth, int64_t statements, int drawn) {
  const Dice own = at["tmp"][drawn];
  if (drawn == most_temporaries || place.crowd >= full_crowd ||
      !sometimes(own, Feature::Temporaries, place.loops.empty() ? 45 : 12)) {
    return statement_list(at, depth, statements);
  }
  const size_t rank = own["matches"].percent(75) ? std::min<size_t>(depth, max_rank) : own["rank"].below(3);
  Array& array = new_array(own["array"], Role::Tmp, extents(rank));
  Block readers;
  {
    const Excursion reading(*this);
    place.locals.push_back({.key = own.bits(), .array = &array, .awaits_reader = own["read"].percent(92)});
    readers = with_temporaries(at, depth, statements, drawn + 1);
  }
  const Excursion producing(*this);
  place.target = &array;
  Block out = producer(own["producer"], array, [&](const Cell& cell) {
    return definition(own["definition"], cell, [&](Dice formula) {
      return with_awaited_reads(formula, value(formula, cell.type(), 1));
    });
  });
  out.insert(out.begin(), statement(declaration(array)));
  append(out, std::move(readers));
  return out;
}

Block Generator::statement_list(Dice at, int depth, int64_t statements) {
  const Excursion inside(*this);
  if (place.crowd >= full_crowd) statements = 1;
  place.crowd *= statements;
  Block out;
  for (int64_t position = 0; position < statements; ++position) {
    const Dice own = at["statement"][position];
    // Statements between loops make a nest imperfect.
    const int own_depth = statements > 1 && own["shallow"].percent(place.loops.empty() ? 8 : 30) ? 0 : depth;
    if (sometimes(own, Feature::Lets, depth == 0 ? 35 : 10)) add_let(own["let"], out);
    const bool guarded = sometimes(own, Feature::Guards, own_depth == 0 ? 30 : 8);
    out.push_back(guarded ? guarded_statement(own, own_depth) : plain_statement(own, own_depth));
    for (Local& local : place.locals) local.awaits_reader = false;
    const auto* stored = out.back().as<Store>();
    if (stored != nullptr && position + 1 < statements && sometimes(own, Feature::Repeats, 60))
      place.locals.push_back({.key = own.bits(), .value = stored->value});
  }
  return out;
}

Expr Generator::bind(Block& out, const Expr& bound) {
  const Name name = fresh('v');
  out.push_back(statement(Let{name, bound}));
  return variable(name, bound.type());
}

void Generator::add_let(Dice at, Block& out) {
  Local local{.key = at.bits()};
  if (at["index"].percent(30)) {
    local.index = varied(at["variation"], any_index(at["which"]));
    local.index.expr = bind(out, local.index.expr);
  } else if (at["test"].percent(12)) {
    local.value = bind(out, condition(at["value"], 1));
  } else {
    const Type type = loaded(draw_type(at));
    local.value = bind(out, sometimes(at, Feature::Constants, 25) ? literal(at["value"], type)
                                                                  : value(at["value"], type, 1));
  }
  local.awaits_reader = at["read"].percent(85);
  place.locals.push_back(std::move(local));
}

Stmt Generator::branch(Dice at, const Expr& test, Block then_body, Block else_body) {
  If result{test, std::move(then_body), std::move(else_body)};
  if (sometimes(at, Feature::Hints, 30))
    result.likelihood = at["hint"].pick({Likelihood::Likely, Likelihood::Unlikely});
  return statement(std::move(result));
}

Stmt Generator::guarded_statement(Dice at, int depth) {
  const Dice own = at["guard"];
  const bool narrows = !place.loops.empty() && own["narrows"].percent(35);
  Expr test;
  Block then_body;
  {
    const Excursion narrowed(*this);
    test = narrows ? narrowing_condition(own["test"]) : condition(own["test"], 1);
    then_body = {plain_statement(at, depth)};
    place.crowd *= 2;
    if (own["longer"].percent(20)) append(then_body, statement_list(own["then"], depth, 1));
  }
  const Excursion otherwise(*this);
  place.crowd *= 2;
  Block else_body;
  const auto* only = then_body.size() == 1 ? then_body[0].as<Store>() : nullptr;
  if (only != nullptr && !narrows && own["twin"].percent(25)) {
    // The same kind of store to the same cell.
    Store twin = *only;
    place.reads_inputs_only = true;
    place.locals.clear();
    twin.value = value(own["else"], twin.value.type(), 1);
    if (twin.update) twin.value = update_operand(own["operand"], *twin.update, twin.value);
    else_body = {statement(std::move(twin))};
  } else if (own["has else"].percent(35)) {
    else_body = statement_list(own["else"], depth, 1);
  }
  if (!else_body.empty() && own["negated"].percent(20))
    return branch(own, negation(test), std::move(else_body), std::move(then_body));
  return branch(own, test, std::move(then_body), std::move(else_body));
}

Stmt Generator::plain_statement(Dice at, int depth) {
  if (depth == 0) return any_store(at["store"]);
  const size_t level = place.loops.size();
  const Bound extent =
      level < axes_.size() && at["usual"].percent(90) ? axes_[level] : at["axis"].pick(axes_);
  const int64_t statements =
      at["single"].percent(depth == 1 ? 55 : 80) ? 1 : at["statements"].pick({2, 2, 3});
  return loop(draw_range(at["range"], extent), [&] { return block(at["body"], depth - 1, statements); });
}

Block Generator::definition(Dice at, const Cell& cell, const Formula& formula) {
  const Type type = cell.type();
  if (place.trips * 2 <= max_trips && sometimes(at, Feature::Reductions, 30)) {
    const Op update = draw_update(at["update"], type);
    const bool absorbs_zero = update == Op::Mul || update == Op::Div || update == Op::BitAnd;
    const Stmt first = store(cell, absorbs_zero ? leaf(at["first"], type) : literal(at["first"], type));
    const std::vector<Bound> window(
        at["two axes"].percent(20) ? 2 : 1,
        at["short"].percent(60) ? Bound{at["window"].between(2, 4)} : at["axis"].pick(axes_));
    Block out = nest(at["nest"], window, [&] {
      return Block{
          store(cell, update_operand(at["operand"], update, cast(type, formula(at["formula"]))), update)};
    });
    out.insert(out.begin(), first);
    return out;
  }
  const Expr plain = cast(type, formula(at["formula"]));
  const bool recurs =
      !cell.subscripts.empty() && sometimes(at, Feature::InPlace, 25) && may(Feature::Stencils);
  if (!recurs) return {store(cell, plain)};
  Cell previous = cell;
  Index& along = previous.subscripts[at["along"].below(cell.subscripts.size())];
  const int64_t distance = at["distance"].pick({1, 1, 1, 2});
  const Expr has_previous = le(integer(distance), along.expr);
  along = along + -distance;
  const Expr next = stirred(previous.read(), plain);
  if (at["selects"].percent(60) && may(Feature::Selects))
    return {store(cell, select(has_previous, next, plain))};
  if (!may(Feature::Guards)) return {store(cell, plain)};
  return {branch(at, has_previous, {store(cell, next)}, {store(cell, plain)})};
}

// The first store after a `let` or a `tmp` reads it.
Expr Generator::with_awaited_reads(Dice at, Expr stored) {
  // A copy, since drawing a cell may change the place for a while.
  const std::vector<Local> locals = place.locals;
  for (const Local& local : locals) {
    const Dice own = at["awaited"][local.key];
    if (!local.awaits_reader || (local.array != nullptr && !may_read(own, *local.array))) continue;
    Expr used = local.value;
    if (local.array != nullptr) used = cell_of(own, *local.array).read();
    if (local.index.expr) used = fitted(argument(Role::In, 1, 0), {local.index}).read();
    stored = combined(own, stored, converted(own, stored.type(), used));
  }
  return stored;
}

Stmt Generator::any_store(Dice at) {
  const Excursion storing(*this);
  Array& array = array_to_write(at["array"]);
  place.target = &array;
  Cell cell = cell_of(at["cell"], array);
  const Type type = cell.type();
  const Expr stored = with_awaited_reads(at, value(at["value"], type, at["depth"].pick({0, 1, 1, 2})));
  if (array.role == Role::Out) return store(cell, stored);
  // A plain store that lacks a loop's subscript would keep only the last iteration's value.
  const bool revisited = cell.subscripts.size() < place.loops.size();
  if (sometimes(at, Feature::Reductions, revisited ? 85 : 25)) {
    const Op update = draw_update(at["update"], type);
    Stmt compound = store(cell, update_operand(at["operand"], update, stored), update);
    if (!sometimes(at["spelled out"], Feature::InPlace, 12)) return compound;
    const Store& parts = *compound.as<Store>();
    return store(cell, stored_value(parts, load(parts.buffer, cell.array->type, parts.indices)));
  }
  if (!sometimes(at, Feature::InPlace, 65)) return store(cell, stored);
  // A margin leaves room for neighbours on both sides.
  for (Index& subscript : cell.subscripts) {
    if (subscript.lo.least <= 0 && may(Feature::Stencils)) subscript = subscript + 1;
  }
  cell = fitted(array, std::move(cell.subscripts));
  Expr old = neighbour_of(at["neighbour"], cell).read();
  if (at["two"].percent(35)) old = old + neighbour_of(at["second neighbour"], cell).read();
  return store(cell, stirred(old, stored));
}

}  // namespace nestsmith::generator
