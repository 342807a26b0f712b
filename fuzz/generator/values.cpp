// Random values, conditions and functions.
//
// A NaN, an infinity or a zero that spreads hides faults, so operands are kept in their operator's domain
// unless the kernel asks for edge values.

#include <nestsmith/fuzz/generator/generator.h>

#include <cmath>

namespace nestsmith::generator {
namespace {

Expr number(double value, Type type) {
  return is_float(type) ? real(value, type) : integer(static_cast<int64_t>(value), type);
}

Expr magnitude_plus(const Expr& x, double least) { return operation(Op::Abs, {x}) + number(least, x.type()); }

constexpr std::array comparisons = {Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Lt, Op::Gt, Op::Eq, Op::Ne};

}  // namespace

Expr Generator::value(Type type, int depth) {
  if (depth <= 0 || random_.percent(10)) return leaf(type);
  if (sometimes(Feature::Selects, 15)) return choice(type, depth - 1);
  if (!place_.in_function && sometimes(Feature::Functions, 20)) return function_call(type, depth - 1);
  if (sometimes(Feature::MixedTypes, 8)) return converted(type, value(loaded(draw_type()), depth - 1));
  if (sometimes(Feature::Repeats, 12)) {
    const Expr repeated = value(type, depth - 1);
    return combined(combined(repeated, leaf(type)), repeated);
  }
  if (random_.percent(35)) {
    return is_float(type) ? float_operation(type, depth - 1) : integer_operation(type, depth - 1);
  }
  const Expr left = value(type, depth - 1);
  if (sometimes(Feature::Constants, 10) && type != Type::I64) {
    const Expr first = literal(type);
    return combined(left, combined(first, literal(type)));
  }
  return combined(left, random_.percent(25) ? literal(type) : value(type, depth - 1));
}

Expr Generator::leaf(Type type) {
  if (!place_.values.empty() && (place_.in_function || random_.percent(35))) {
    return converted(type, random_.pick(place_.values));
  }
  if (!place_.loops.empty() && random_.percent(7)) {
    const Index index = random_.percent(80) ? any_index() : varied(any_index());
    // By way of i32, arithmetic on it may wrap even inside a condition.
    return converted(type, type == Type::I64 ? cast(Type::I32, index.expr) : index.expr);
  }
  return converted(type, read(cell_of(array_to_read())));
}

Expr Generator::literal(Type type) {
  const bool edge = sometimes(Feature::EdgeValues, 15);
  if (is_float(type)) {
    if (edge)
      return real(random_.pick(std::array<double, 8>{0.0, -0.0, 1.0, -1.0, 1e-40, 3e9, INFINITY, NAN}), type);
    return real(random_.pick(std::array{0.5, 0.25, 2.0, -1.5, 0.1, 3.0, -0.75, 1.0}), type);
  }
  if (!edge) return integer(random_.pick(std::array{1, 2, 3, 4, 5, 7, 8, 13, 16, 255, -1, -3}), type);
  const int64_t largest = type == Type::I32 ? INT32_MAX : INT64_MAX;
  return integer(random_.pick(std::array<int64_t, 7>{0, -1, 31, 64, 0x61c88647, largest, -largest - 1}),
                 type);
}

Expr Generator::converted(Type type, const Expr& from) {
  if (from.type() == type) return from;
  // Seeded floats are small, and most would truncate to one of a few integers.
  const bool scale = is_float(from.type()) && !is_float(type) && random_.percent(70);
  return cast(type, scale ? from * real(64, from.type()) : from);
}

Expr Generator::combined(const Expr& a, const Expr& b) {
  const Op op = random_.pick(std::array{Op::Add, Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul,
                                        Op::Mul, Op::Mul, Op::Min, Op::Max});
  return operation(a == b ? Op::Add : op, {a, b});
}

Expr Generator::float_operation(Type type, int depth) {
  const Expr x = value(type, depth);
  if (sometimes(Feature::LibraryMath, 40)) return library_call(x);
  const bool raw = sometimes(Feature::EdgeValues, 20);
  // A product and a sum are what a `relaxed` kernel may contract.
  switch (data_.relaxed && random_.percent(30) ? 3 : random_.below(8)) {
    case 0: return -x;
    case 1: return operation(Op::Abs, {x});
    case 2: return operation(Op::Fma, {x, leaf(type), leaf(type)});
    case 3: return operation(Op::Add, {operation(Op::Mul, {x, leaf(type)}), leaf(type)});
    case 4: return operation(Op::Floor, {x * real(4, type)});
    case 5: return operation(Op::Sqrt, {raw ? x : operation(Op::Abs, {x})});
    case 6: return x / literal(type);
    default: return x / (raw ? leaf(type) : magnitude_plus(leaf(type), 0.5));
  }
}

Expr Generator::library_call(const Expr& x) {
  const Op op = random_.pick(std::array{Op::Exp, Op::Log, Op::Pow, Op::Sin, Op::Cos, Op::Tanh});
  const bool raw = sometimes(Feature::EdgeValues, 20);
  if (op == Op::Pow) {
    const Expr exponent = minimum(leaf(x.type()), real(1.5, x.type()));
    return operation(op, {raw ? x : magnitude_plus(x, 1), exponent});
  }
  if (raw) return operation(op, {x});
  if (op == Op::Exp) return operation(op, {minimum(x, real(2, x.type()))});
  return operation(op, {op == Op::Log ? magnitude_plus(x, 0.5) : x});
}

Expr Generator::integer_operation(Type type, int depth) {
  const Expr x = value(type, depth);
  const Op op = random_.pick(std::array{Op::Div, Op::Mod, Op::BitAnd, Op::BitOr, Op::BitXor, Op::BitXor,
                                        Op::Shl, Op::Shr, Op::UShr, Op::Neg, Op::BitNot, Op::Abs});
  if (info(op).arity == 1) return operation(op, {x});
  const bool shifts = op == Op::Shl || op == Op::Shr || op == Op::UShr;
  if (shifts && random_.percent(70)) return operation(op, {x, integer(random_.between(1, 4), type)});
  if (random_.percent(50)) return operation(op, {x, literal(type)});
  const Expr y = leaf(type);
  const bool small = (shifts || op == Op::Div) && !sometimes(Feature::EdgeValues, 50);
  return operation(op, {x, small ? y % 7 - 2 : y});
}

Expr Generator::choice(Type type, int depth) {
  const Indices outside = place_.loops;
  const Expr test = !outside.empty() && random_.percent(40) ? narrowing_condition() : condition(depth);
  const Expr yes = value(type, depth);
  place_.loops = outside;
  return select(test, yes, random_.percent(40) ? literal(type) : value(type, depth));
}

Expr Generator::condition(int depth) {
  if (depth > 0 && random_.percent(25)) {
    const Op op = random_.pick(std::array{Op::And, Op::And, Op::Or, Op::Or, Op::Not, Op::Ne});
    const Expr first = condition(depth - 1);
    return op == Op::Not ? operation(op, {first}) : operation(op, {first, condition(depth - 1)});
  }
  if (!place_.loops.empty() && random_.percent(55)) return index_condition();
  if (sometimes(Feature::Constants, 6)) return boolean(random_.percent(50));
  const Type type = loaded(draw_type());
  const Expr left = leaf(type);
  if (!is_float(type) && random_.percent(40)) return eq(left % random_.between(2, 3), integer(0, type));
  const Op op = random_.pick(comparisons);
  // Few seeded values are as large, so the branch is lopsided.
  if (random_.percent(15)) return operation(op, {left, number(is_float(type) ? 0.875 : 90, type)});
  return operation(op, {left, random_.percent(50) ? number(0, type) : leaf(type)});
}

Expr Generator::index_condition() {
  const Index index = any_index();
  const Op op = random_.pick(comparisons);
  const int64_t small = random_.between(2, 4);
  switch (random_.below(6)) {
    case 0: return operation(op, {index.expr % small, integer(1)});
    case 1: return operation(op, {index.expr + (small - 3), any_index().expr});
    case 2: return operation(op, {index.expr + any_index().expr, exactly(index.hi).expr});
    case 3: return operation(op, {exactly(random_.pick(axes_)).expr, integer(small)});
    case 4: return operation(op, {index.expr * small, exactly(index.hi).expr});
    default: {
      const int64_t last = std::max<int64_t>(1, at_default_sizes(index.hi));
      return operation(op, {index.expr, integer(random_.between(1, last))});
    }
  }
}

// Cuts one end off a loop's range, so that what it guards may use subscripts that would be out of bounds
// without it.
Expr Generator::narrowing_condition() {
  Index& index = place_.loops[random_.below(place_.loops.size())];
  const int64_t margin = random_.between(1, 2);
  if (random_.percent(50)) {
    index.lo = index.lo + margin;
    return operation(Op::Ge, {index.expr, exactly(index.lo).expr});
  }
  index.hi = index.hi + -margin;
  return lt(index.expr, exactly(index.hi + 1).expr);
}

Expr Generator::function_call(Type type, int depth) {
  if (data_.functions.empty() || (data_.functions.size() < 3 && random_.percent(30))) {
    const Place outside = std::exchange(place_, Place{.in_function = true});
    if (random_.percent(55)) {
      add_helper(type);
    } else {
      add_recursive_function(type);
    }
    place_ = outside;
    // A hint may be on any function, even one that it does not suit.
    data_.functions.back().movable = sometimes(Feature::Hints, 40);
    data_.functions.back().iterative = sometimes(Feature::Hints, 50);
  }
  // A copy, since the arguments may add functions.
  const Function callee = random_.pick(data_.functions);
  Exprs arguments;
  for (const Parameter& parameter : callee.parameters) {
    const bool counts_down = parameter.name.text() == "n";
    const Expr argument = sometimes(Feature::Constants, 35) ? literal(parameter.type)
                                                            : value(parameter.type, counts_down ? 0 : depth);
    arguments.push_back(counts_down ? argument % 4 : argument);
  }
  executions_ += place_.trips;
  return converted(type, call(callee.name, callee.body.type(), std::move(arguments)));
}

void Generator::add_helper(Type type) {
  Function helper{fresh('f'), {{Name("a"), type}}};
  if (random_.percent(50)) helper.parameters.push_back({Name("b"), loaded(draw_type())});
  for (const Parameter& parameter : helper.parameters) {
    place_.values.push_back(variable(parameter.name, parameter.type));
  }
  helper.body = value(type, 2);
  if (!data_.functions.empty() && data_.functions.back().parameters.size() == 1 && random_.percent(50)) {
    const Function& inner = data_.functions.back();
    const Expr argument = converted(inner.parameters[0].type, helper.body);
    helper.body = converted(type, call(inner.name, inner.body.type(), {argument}));
  }
  data_.functions.push_back(std::move(helper));
}

// It counts `n` down to zero.
void Generator::add_recursive_function(Type type) {
  const Type counter = random_.percent(50) ? Type::I32 : Type::I64;
  const Expr n = variable(Name("n"), counter);
  const Expr a = variable(Name("a"), type);
  place_.values = {a, a, n};
  Function function{fresh('g'), {{Name("n"), counter}, {Name("a"), type}}};
  Expr step = recursive_step(function);
  if (random_.percent(25)) {
    const Expr test = condition(0);
    step = select(test, step, recursive_step(function));
  }
  const Expr done = le(n, integer(0, counter));
  function.body = random_.percent(70) ? select(done, a, step) : select(negation(done), step, a);
  data_.functions.push_back(std::move(function));
}

// A tail call, or one call or two with work left to do.
Expr Generator::recursive_step(const Function& function) {
  const auto& [name, type] = function.parameters[1];
  const Expr n = variable(function.parameters[0].name, function.parameters[0].type);
  const Expr a = variable(name, type);
  Expr first = call(function.name, type, {n - 1, random_.percent(20) ? a : value(type, 1)});
  if (random_.percent(50)) return first;
  const Expr second = random_.percent(30)               ? call(function.name, type, {n - 2, a})
                      : sometimes(Feature::Repeats, 30) ? first
                                                        : leaf(type);
  if (!is_float(type) && random_.percent(25))
    return operation(random_.pick(std::array{Op::BitAnd, Op::BitOr, Op::BitXor}), {second, first});
  return random_.percent(50) ? combined(first, second) : combined(second, first);
}

Op Generator::draw_update(Type type) {
  if (random_.percent(45)) return Op::Add;
  if (!is_float(type)) return random_.pick(update_ops);
  return random_.pick(std::array{Op::Sub, Op::Mul, Op::Div, Op::Min, Op::Max, Op::Max});
}

// A right side that, applied many times to one cell, does not soon drive it to zero or infinity.
Expr Generator::update_operand(Op update, Type type) {
  const bool scales = update == Op::Mul || update == Op::Div;
  if (scales && is_float(type)) {
    const Expr test = condition(0);
    return select(test, real(1.25, type), real(-0.875, type));
  }
  Expr x = value(type, static_cast<int>(random_.below(3)));
  const auto one_bit = [&] { return operation(Op::Shl, {integer(1, type), x}); };
  switch (update) {
    case Op::Mul: return operation(Op::BitOr, {x, integer(1, type)});
    case Op::Div: return select(eq(x % 8, integer(0, type)), integer(2, type), integer(-1, type));
    case Op::BitAnd: return operation(Op::BitNot, {one_bit()});
    case Op::BitOr: return one_bit();
    default: return x;
  }
}

}  // namespace nestsmith::generator
