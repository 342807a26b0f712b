// Loops for the back end: each operator on each type in scalar, vector and masked form, and more live values
// than registers. No iteration depends on another, so these loops may be marked without a proof.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

Marks draw_marks(Generator& g, Dice at) {
  if (!at["marked"].percent(60) || !g.may(Feature::Marks)) return {};
  const bool parallel = at["parallel"].percent(10);
  return {
      .vector = parallel && at["only"].percent(50) ? 0 : at["lanes"].pick({2, 4, 8, 8, 16, 16, 16, 32, 64}),
      .parallel = parallel};
}

// It fills several vectors at the default sizes, and as a rule leaves a tail.
Range long_range(Generator& g, Dice at) {
  Bound extent = g.axes().back();
  if (g.at_default_sizes(extent) < 17) extent = extent + at["more"].pick({12, 16, 29, 32, 61});
  const int64_t start = g.sometimes(at, Feature::Starts, 40) ? at["start"].pick({-3, 1, 2, 5}) : 0;
  return {fixed_index(start), g.exactly(extent + start)};
}

// A cell of its own for each iteration.
Cell lane_cell(Generator& g, Dice at, Array& array) {
  Index subscript = g.innermost();
  if (at["strided"].percent(25) && g.may(Feature::Strides))
    subscript = subscript * at["stride"].pick({-1, -1, 2, 2, 3, 4, 5, -2, -3, -4});
  if (g.sometimes(at, Feature::Stencils, 30)) subscript = subscript + at["offset"].between(1, 3);
  return g.fitted(array, {subscript});
}

Expr lane_value(Generator& g, Dice at, Type type) {
  Array& source = g.argument(Role::In, 1, at["source"].below(3));
  const bool gathers = at["gathers"].percent(10) && g.may(Feature::Gathers);
  const Cell cell = gathers ? g.fitted(source, {g.index_from_data(at["data"], g.axes().back())})
                            : lane_cell(g, at["cell"], source);
  Expr x = at["counter"].percent(8) ? cast(Type::I32, g.innermost().expr - 9) : cell.read();
  // Operating before the conversion reaches types that no output has.
  if (at["converts first"].percent(60)) x = converted(at, type, x);
  if (at["other type"].percent(15))
    x = converted(at, at["type"].pick({Type::I32, Type::I64, Type::F32, Type::F64}), x);
  for (int round = at["operations"].pick({0, 1, 1, 1, 1, 2, 2}); round > 0; --round) {
    const Dice own = at["operation"][round];
    const bool calls_library =
        is_float(x.type()) && own["library"].percent(15) && g.may(Feature::LibraryMath);
    const Op op = calls_library ? own["op"].pick({Op::Exp, Op::Log, Op::Pow, Op::Sin, Op::Cos, Op::Tanh})
                                : draw_any_operator(own["op"], x.type());
    x = g.applied(own, op, x, 0);
  }
  if (g.sometimes(at, Feature::Functions, 20)) x = g.function_call(at["call"], x);
  if (at["selects"].percent(15) && g.may(Feature::Selects))
    x = select(g.condition(at["test"], 1), x, g.leaf(at["other"], x.type()));
  return converted(at, type, x);
}

Block lane_statement(Generator& g, Dice at, uint64_t variant) {
  const bool updates = at["updates"].percent(20) && g.may(Feature::Reductions);
  const Cell cell = lane_cell(g, at["cell"], g.argument(updates ? Role::InOut : Role::Out, 1, variant));
  const auto stored = [&](Dice own) {
    const std::optional<Op> update =
        updates ? std::optional(draw_update(own["update"], cell.type())) : std::nullopt;
    return Block{store(cell, lane_value(g, own["value"], cell.type()), update)};
  };
  const Body masked = [&] { return perhaps_guarded(g, at["guard"], 25, [&] { return stored(at["then"]); }); };
  if (!at["branches"].percent(12) || !g.may(Feature::Guards)) return masked();
  return {g.branch(at, g.condition(at["test"], 1), masked(), stored(at["else"]))};
}

// What the live values must survive: a call, a division, a branch or a loop.
Block interruption(Generator& g, Dice at, const Exprs& live) {
  const Cell cell = lane_cell(g, at["cell"], g.argument(Role::Out, 1, 1));
  const Body body = [&] {
    Expr x = converted(at, cell.type(), at["operand"].pick(live));
    if (at["calls"].percent(40) && g.may(Feature::Functions)) x = g.function_call(at["call"], x);
    const bool calls_library = is_float(x.type()) && g.may(Feature::LibraryMath);
    return Block{store(
        cell, g.applied(at["operation"], calls_library ? Op::Sin : at["op"].pick({Op::Div, Op::Mul}), x, 0))};
  };
  if (at["loops"].percent(30)) return {g.loop(g.whole({2}), body)};
  return perhaps_guarded(g, at["guard"], 40, body);
}

Block crowded_body(Generator& g, Dice at) {
  const Cell result = lane_cell(g, at["result"], g.argument(Role::Out, 1, 0));
  const Type usual = at["own type"].percent(60)
                         ? result.type()
                         : at["type"].pick({Type::I32, Type::I64, Type::F32, Type::F64});
  const auto test_percent = at["tests"].pick<uint64_t>({0, 0, 0, 60});
  Block out;
  Exprs live;
  const uint64_t count = at["count"].pick({10, 14, 18, 18, 24, 36});
  for (uint64_t position = 0; position < count; ++position) {
    const Dice own = at["value"][position];
    const Type type = own["other type"].percent(10) ? own["type"].pick({Type::I64, Type::F32}) : usual;
    const Expr x = converted(
        own, type, lane_cell(g, own["cell"], g.argument(Role::In, 1, own["source"].below(3))).read());
    const Expr distinct = number(static_cast<double>(position + 2) / (is_float(type) ? 32 : 1), type);
    live.push_back(g.bind(out, own["test"].percent(test_percent)
                                   ? lt(x, distinct)
                                   : operation(own["op"].pick({Op::Add, Op::Mul}), {x, distinct})));
  }
  if (at["interrupted"].percent(60)) append(out, interruption(g, at["interruption"], live));
  at["order"].shuffle(live);
  Expr total = cast(usual, live[0]);
  for (size_t i = 1; i < live.size(); ++i)
    total = operation(at["sign"][i].pick({Op::Add, Op::Sub}), {total, cast(usual, live[i])});
  out.push_back(store(result, converted(at, result.type(), total)));
  return out;
}

// Many cells that stay in registers across a loop.
Block many_accumulators(Generator& g, Dice at) {
  Block out;
  const int64_t count = at["count"].pick({6, 12, 18});
  for (int64_t position = 0; position < count; ++position) {
    const Dice own = at["accumulator"][position];
    const Cell cell = g.fitted(g.argument(Role::InOut, 1, 0), {fixed_index(position)});
    const Expr term = lane_cell(g, own["cell"], g.argument(Role::In, 1, own["source"].below(3))).read();
    out.push_back(store(cell, converted(own, cell.type(), term) * (position + 1), Op::Add));
  }
  return out;
}

}  // namespace

Block long_loop(Generator& g, Dice at) {
  const Marks marks = draw_marks(g, at["marks"]);
  const Body body = [&] {
    Block out;
    const uint64_t statements = at["statements"].between(1, 3);
    for (uint64_t position = 0; position < statements; ++position)
      append(out, lane_statement(g, at["statement"][position], position));
    return out;
  };
  return {g.loop(long_range(g, at["range"]), body, marks)};
}

Block pressure_loop(Generator& g, Dice at) {
  const Range range = long_range(g, at["range"]);
  if (at["accumulators"].percent(20) && g.may(Feature::Reductions))
    return {g.loop(range, [&] { return many_accumulators(g, at); })};
  const Marks marks = draw_marks(g, at["marks"]);
  return {g.loop(range, [&] { return crowded_body(g, at); }, marks)};
}

}  // namespace nestsmith::generator
