// Edits that change what is computed, or how it is written.

#include <nestsmith/fuzz/generator/mutation/mutant.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::generator {
namespace {

bool is_number(const Expr& expr) { return expr.type() != Type::Bool; }

bool is_eager_operation(const Expr& expr) {
  const auto* apply = expr.as<Apply>();
  return apply != nullptr && apply->op != Op::Cast && !is_lazy(apply->op) &&
         std::ranges::all_of(apply->args, is_number);
}

// One that takes that many operands of the type, and gives the type.
Op draw_arithmetic(Dice at, Type type, size_t arity) {
  for (uint64_t attempt = 0;; ++attempt) {
    const Op op = draw_any_operator(at[attempt], type);
    if (op != Op::Cast && !is_comparison(op) && static_cast<size_t>(info(op).arity) == arity) return op;
  }
}

}  // namespace

bool change_operator(Mutant& m, Dice at) {
  const std::optional<Operand> operand = m.choose_operand(at, is_eager_operation);
  if (!operand) return false;
  Apply apply = *operand->expr.as<Apply>();
  if (apply.args.size() > 1 && at["swaps"].percent(20)) {
    std::swap(apply.args.front(), apply.args.back());
  } else {
    apply.op = is_comparison(apply.op) ? draw_comparison(at["op"])
                                       : draw_arithmetic(at["op"], operand->expr.type(), apply.args.size());
  }
  m.replace(*operand, operation(apply.op, apply.args));
  return true;
}

bool change_literal(Mutant& m, Dice at) {
  const auto operand = m.choose_operand(at, [](const Expr& expr) { return expr.as<Const>() != nullptr; });
  if (!operand) return false;
  m.replace(*operand, draw_literal(at["literal"], m, operand->expr.type()));
  return true;
}

bool add_operation(Mutant& m, Dice at) {
  const auto operand =
      m.choose_operand(at, [](const Expr& expr) { return is_number(expr) && !expr->pure(); });
  if (!operand) return false;
  const Expr& x = operand->expr;
  const Expr y = at["special"].percent(30) ? draw_special_literal(at["literal"], m, x.type())
                                           : draw_literal(at["literal"], m, x.type());
  if (at["selects"].percent(20) && m.may(Feature::Selects)) {
    m.replace(*operand, select(operation(draw_comparison(at["op"]), {x, number(0, x.type())}), x, y));
  } else if (at["unary"].percent(20)) {
    m.replace(*operand, operation(draw_arithmetic(at["op"], x.type(), 1), {x}));
  } else {
    m.replace(*operand, operation(draw_arithmetic(at["op"], x.type(), 2), {x, y}));
  }
  return true;
}

bool change_update(Mutant& m, Dice at) {
  const std::optional<Spot> spot = m.choose_store(at);
  if (!spot || m.is_needed(spot->stmt)) return false;
  Store store = *spot->store();
  if (store.update && at["plain"].percent(25)) {
    if (!m.may(Feature::InPlace)) return false;
    store.value = stored_value(store, load(store.buffer, store.value.type(), store.indices));
    store.update.reset();
  } else {
    if (!m.may(Feature::Reductions)) return false;
    store.update = draw_update(at["update"], store.value.type());
  }
  m.replace(spot->stmt, {statement(std::move(store))});
  return true;
}

// Of one buffer, with casts at its loads and stores. A float sum may so become one that can be reordered.
bool change_type(Mutant& m, Dice at) {
  const std::optional<Spot> spot = m.choose_store(at);
  const auto read = m.choose_operand(at, [](const Expr& expr) { return expr.as<Load>() != nullptr; });
  if (!spot) return false;
  Buffer buffer =
      m.buffer(read && at["input"].percent(35) ? read->expr.as<Load>()->buffer : spot->store()->buffer);
  const Type type = draw_cell_type(at["type"]);
  if (type == buffer.type || m.steers(buffer.name) || !m.may(Feature::MixedTypes)) return false;
  buffer.type = type;
  m.redeclare(buffer);
  m.map_accesses(
      buffer.name,
      [&](const Load& old, Type wanted) { return cast(wanted, load(old.buffer, type, old.indices)); },
      [&](Store& store) {
        store.value = converted(at, loaded(type), store.value);
        if (store.update && !accepts(info(*store.update).operands, type)) store.update = Op::Add;
      });
  return true;
}

// An operand goes through a `let`, a `tmp` of its own iteration, or one that all iterations share.
bool split_value(Mutant& m, Dice at) {
  const auto operand =
      m.choose_operand(at, [](const Expr& expr) { return is_number(expr) && !expr->pure(); });
  if (!operand || !operand->is_always_evaluated()) return false;
  const bool names = at["let"].percent(35);
  if (!m.may(names ? Feature::Lets : Feature::Temporaries)) return false;
  const Type type = operand->expr.type();
  const Name name = m.fresh(Name("part"));
  if (names) {
    m.replace(operand->spot.stmt,
              {statement(Let{name, operand->expr}), Mutant::edited(*operand, variable(name, type))});
    return true;
  }
  Block parts{m.new_store(name, {}, operand->expr), Mutant::edited(*operand, load(name, type))};
  Block& owner = at["shared"].percent(50) ? m.data.body : parts;
  owner.insert(owner.begin(), statement(Buffer{name, type}));
  m.replace(operand->spot.stmt, parts);
  return true;
}

bool extract_function(Mutant& m, Dice at) {
  const auto operand =
      m.choose_operand(at, [](const Expr& expr) { return is_number(expr) && is_eager_operation(expr); });
  if (!operand || !m.may(Feature::Functions)) return false;
  const Apply& apply = *operand->expr.as<Apply>();
  Function helper{m.fresh(Name("helper"))};
  Exprs parameters;
  for (const Expr& argument : apply.args) {
    helper.parameters.push_back(
        {Name(std::string_view("abc").substr(parameters.size(), 1)), argument.type()});
    parameters.push_back(variable(helper.parameters.back().name, argument.type()));
  }
  helper.body = operation(apply.op, std::move(parameters));
  m.replace(*operand, call(helper.name, helper.body.type(), apply.args));
  m.data.functions.push_back(std::move(helper));
  return true;
}

}  // namespace nestsmith::generator
