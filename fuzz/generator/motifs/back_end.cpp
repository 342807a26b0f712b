// Loops for the back end: each operator on each type in scalar, vector and masked form, and more live values
// than registers. As a rule no iteration depends on another.

#include <nestsmith/fuzz/generator/motifs/motifs.h>

namespace nestsmith::generator {
namespace {

Stmt often_marked(Generator& g, Dice at, const Stmt& loop) {
  return at["marked"].percent(65) ? g.marked(at["marks"], loop) : loop;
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

// Operating before the conversion to the output's type reaches types that no output has.
Expr lane_operand(Generator& g, Dice at, Type type) {
  // Its range is known, which lets a back end choose cheaper instructions.
  if (at["counter"].percent(18))
    return cast(at["type"].pick({Type::I64, Type::I64, Type::I32}),
                g.innermost().expr - at["offset"].pick({0, 0, 9}));
  Array& source = g.argument(Role::In, 1, at["source"].below(3));
  const bool gathers = at["gathers"].percent(10) && g.may(Feature::Gathers);
  const Cell cell = gathers ? g.fitted(source, {g.index_from_data(at["data"], g.axes().back())})
                            : lane_cell(g, at["cell"], source);
  if (at["other type"].percent(15))
    return converted(at, at["type"].pick({Type::I32, Type::I64, Type::F32, Type::F64}), cell.read());
  return at["converts first"].percent(60) ? converted(at, type, cell.read()) : cell.read();
}

Expr lane_value(Generator& g, Dice at, Type type) {
  Expr x = lane_operand(g, at["operand"], type);
  if (!x->pure()) x = g.perhaps_extreme(at, 15, x);
  for (int round = at["operations"].pick({0, 1, 1, 1, 1, 2, 2}); round > 0; --round) {
    const Dice own = at["operation"][round];
    const bool calls_library =
        is_float(x.type()) && own["library"].percent(15) && g.may(Feature::LibraryMath);
    const Op op = calls_library ? own["op"].pick({Op::Exp, Op::Log, Op::Pow, Op::Sin, Op::Cos, Op::Tanh})
                                : draw_any_operator(own["op"], x.type());
    const bool on_counter = x->pure() && x.type() == Type::I64;
    if (on_counter && (op == Op::Div || op == Op::Mod) && !g.may(Feature::DivMod)) continue;
    if (on_counter && (op == Op::Min || op == Op::Max) && !g.may(Feature::Clamps)) continue;
    x = g.applied(own, op, x, x->pure() && own["literal"].percent(60) ? -1 : 0);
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

// Short loops of fixed extent over parts of one array, which may overlap, and which may stay in registers
// across the loop around them.
Block register_tile(Generator& g, Dice at) {
  const bool is_local = at["local"].percent(30) && g.may(Feature::Temporaries);
  Array& array = is_local ? g.new_array(at["array"], Role::Tmp, {Bound{24}}) : g.argument(Role::InOut, 1, 0);
  const int64_t usual = at["extent"].pick({4, 8, 8, 16, 16, 12, 20});
  const auto part = [&](Dice own) {
    const int64_t offset =
        g.may(Feature::Stencils) ? own["offset"].pick<int64_t>({0, 0, 1, usual / 2, usual - 1, usual}) : 0;
    if (own["one cell"].percent(15)) return write_to(g, own["write"], g.fitted(array, {fixed_index(offset)}));
    const Stmt plain =
        g.loop(g.whole({own["usual"].percent(75) ? usual : own["extent"].between(2, 16)}), [&] {
          const Cell cell = g.fitted(array, {g.innermost() + offset});
          if (own["reads"].percent(25))
            return Block{store(result_cell(g, own["result"].below(6)), cell.read())};
          const Expr term = g.leaf(own["term"], cell.type());
          if (!g.may(Feature::Reductions)) return Block{store(cell, term)};
          return Block{store(cell, term, own["update"].pick({Op::Add, Op::Add, Op::Sub, Op::Mul}))};
        });
    return at["marked"].percent(85) ? g.marked(at["marks"], plain) : plain;
  };
  Block out{g.loop(g.whole({at["rounds"].between(2, 9)}), [&] {
    Block parts;
    for (int64_t position = at["parts"].between(2, 3); position > 0; --position)
      parts.push_back(part(at["part"][position]));
    return parts;
  })};
  if (!is_local) return out;
  append(out, g.producer(at["copy"], array,
                         [&](const Cell& cell) { return Block{store(result_cell(g, 0), cell.read())}; }));
  const Block start = g.producer(at["start"], array, [&](const Cell& cell) {
    return Block{store(cell, g.leaf(at["first"], cell.type()))};
  });
  return concatenated(concatenated({statement(g.declaration(array))}, start), out);
}

}  // namespace

Block long_loop(Generator& g, Dice at) {
  if (at["tile"].percent(18)) return register_tile(g, at);
  const Stmt plain = g.loop(long_range(g, at["range"]), [&] {
    Block out;
    const uint64_t statements = at["statements"].between(2, 4);
    for (uint64_t position = 0; position < statements; ++position)
      append(out, lane_statement(g, at["statement"][position], position));
    return out;
  });
  return {often_marked(g, at, plain)};
}

Block pressure_loop(Generator& g, Dice at) {
  const Range range = long_range(g, at["range"]);
  if (at["accumulators"].percent(20) && g.may(Feature::Reductions))
    return {g.loop(range, [&] { return many_accumulators(g, at); })};
  if (!g.may(Feature::Lets)) return long_loop(g, at);
  return {often_marked(g, at, g.loop(range, [&] { return crowded_body(g, at); }))};
}

}  // namespace nestsmith::generator
