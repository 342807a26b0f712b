// Edits that change which statements run, and in what order.

#include <nestsmith/fuzz/generator/mutation/mutant.h>
#include <nestsmith/ir/traverse.h>
#include <nestsmith/transforms/rewrite/build.h>
#include <nestsmith/transforms/rewrite/names.h>

namespace nestsmith::generator {
namespace {

constexpr uint32_t largest_copy = 200;  // in nodes

std::optional<Spot> choose_optional(const Mutant& m, Dice at) {
  return m.choose(at, [&](const Spot& spot) { return !m.is_needed(spot.stmt); });
}

// May the second statement run before the first, or in among it?
bool may_overtake(const Mutant& m, const Spot& spot) {
  if (!spot.next || is_declaration(spot.stmt) || is_declaration(spot.next)) return false;
  bool waits = false;
  for_each_stmt({spot.stmt}, [&](const Stmt& stmt) {
    waits |=
        stmt.as<Store>() != nullptr && m.is_needed(stmt) && mentions(spot.next, stmt.as<Store>()->buffer);
  });
  return !waits;
}

Expr test_of_loop(Mutant& m, Dice at, const Loop& loop) {
  const Expr index = variable(loop.var);
  const Op op = draw_comparison(at["op"]);
  if (at["periodic"].percent(25) && m.may(Feature::DivMod))
    return operation(op, {index % at["period"].between(2, 4), integer(1)});
  const int64_t margin = at["margin"].between(1, 3);
  const Expr edge = at["end"].percent(50) ? loop.lo + margin : loop.hi - margin;
  return operation(op, {index, edge->pure() ? edge : integer(margin)});
}

}  // namespace

bool shrink_range(Mutant& m, Dice at) {
  const auto spot = m.choose(
      at, [&](const Spot& loop) { return loop.stmt.as<Loop>() != nullptr && !m.is_needed(loop.stmt); });
  if (!spot) return false;
  Loop loop = *spot->stmt.as<Loop>();
  const bool at_start = at["end"].percent(50);
  const int64_t margin = at["margin"].pick({1, 1, 2, 3});
  if (!spot->loops.empty() && at["triangular"].percent(50)) {
    const Loop& outer = *at["outer"].pick(spot->loops).as<Loop>();
    const Expr edge = variable(outer.var) + margin % 2;
    const bool is_inside = at_start ? outer.lo == loop.lo : outer.hi == loop.hi;
    if (!m.may(Feature::Triangles) || (!is_inside && !m.may(Feature::Clamps))) return false;
    if (at_start) loop.lo = is_inside ? edge : maximum(loop.lo, edge);
    if (!at_start) loop.hi = is_inside ? edge : minimum(loop.hi, edge);
  } else if (at_start) {
    if (!m.may(Feature::Starts)) return false;
    loop.lo = loop.lo + margin;
  } else {
    loop.hi = loop.hi - margin;
  }
  m.replace(spot->stmt, {statement(std::move(loop))});
  return true;
}

// The new loop's variable is in no subscript.
bool repeat_in_loop(Mutant& m, Dice at) {
  const auto spot = m.choose(at, [](const Spot& any) {
    return !is_declaration(any.stmt) && std::ssize(any.loops) + any.stmt->loop_depth < 5;
  });
  if (!spot) return false;
  m.replace(spot->stmt,
            {statement(
                Loop{m.fresh(Name("again")), integer(0), integer(at["trips"].between(2, 3)), {spot->stmt}})});
  return true;
}

// Fuses two loops whether or not that keeps the result, or takes the next statement into a loop.
bool join_loops(Mutant& m, Dice at) {
  const auto spot = m.choose(
      at, [&](const Spot& first) { return first.stmt.as<Loop>() != nullptr && may_overtake(m, first); });
  if (!spot) return false;
  Loop loop = *spot->stmt.as<Loop>();
  const auto* second = spot->next.as<Loop>();
  if (second != nullptr && second->lo == loop.lo && second->hi == loop.hi) {
    append(loop.body, substitute(second->body, second->var, variable(loop.var)));
  } else if (!spot->next->has_loop && !m.is_needed(spot->next)) {
    loop.body.push_back(spot->next);
  } else {
    return false;
  }
  m.replace(spot->next, {});
  m.replace(spot->stmt, {statement(std::move(loop))});
  return true;
}

bool swap_statements(Mutant& m, Dice at) {
  const auto spot = m.choose(at, [&](const Spot& first) { return may_overtake(m, first); });
  if (!spot) return false;
  m.replace(spot->next, {});
  m.replace(spot->stmt, {spot->next, spot->stmt});
  return true;
}

bool duplicate_statement(Mutant& m, Dice at) {
  const auto spot = m.choose(
      at, [](const Spot& any) { return !is_declaration(any.stmt) && any.stmt->size <= largest_copy; });
  if (!spot) return false;
  const Block copy = renamed({spot->stmt}, [&](const Stmt& named) { return m.fresh(name_of(named)); });
  // After the next statement, if that may have changed what the copy reads.
  const Stmt& before = spot->next && at["later"].percent(50) ? spot->next : spot->stmt;
  m.replace(before, concatenated({before}, copy));
  return true;
}

bool delete_statement(Mutant& m, Dice at) {
  const auto spot = m.choose(at, [&](const Spot& any) { return any.next && !m.is_needed(any.stmt); });
  if (!spot) return false;
  m.replace(spot->stmt, {});
  return true;
}

bool add_guard(Mutant& m, Dice at) {
  const std::optional<Spot> spot = choose_optional(m, at);
  if (!spot || !m.may(Feature::Guards)) return false;
  Expr test;
  if (spot->store() != nullptr && at["on data"].percent(40)) {
    const Store& store = *spot->store();
    const bool is_readable = store.update || m.data.argument(store.buffer) != nullptr;
    test = even_test(is_readable && at["on cell"].percent(40)
                         ? load(store.buffer, store.value.type(), store.indices)
                         : store.value);
  } else if (!m.data.sizes.empty() && (spot->loops.empty() || at["on size"].percent(15))) {
    const Size size = at["size"].pick(m.data.sizes);
    test = lt(integer(size.value / 2), variable(size.name));
  } else if (!spot->loops.empty()) {
    test = test_of_loop(m, at["test"], *at["loop"].pick(spot->loops).as<Loop>());
  } else {
    return false;
  }
  m.replace(spot->stmt, {statement(If{test, {spot->stmt}})});
  return true;
}

// A `tmp` becomes an argument, so that all its cells stay live, and other edits may move its accesses.
bool expose_temporary(Mutant& m, Dice at) {
  const auto spot = m.choose(
      at, [&](const Spot& any) { return any.stmt.as<Buffer>() != nullptr && !m.steers(name_of(any.stmt)); });
  if (!spot) return false;
  Buffer buffer = *spot->stmt.as<Buffer>();
  buffer.role = Role::Out;
  m.redeclare(buffer);
  return true;
}

}  // namespace nestsmith::generator
