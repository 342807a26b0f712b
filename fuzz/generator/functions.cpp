// Random functions, and calls of them.

#include <nestsmith/fuzz/generator/generator.h>
#include <nestsmith/ir/traverse.h>

namespace nestsmith::generator {
namespace {

constexpr std::string_view countdown = "n";
constexpr int64_t most_recursive_trips = 200;

Expr variable_of(const Parameter& parameter) { return variable(parameter.name, parameter.type); }

Place place_in(const Function& function) {
  Place inside{.in_function = true};
  for (const Parameter& parameter : function.parameters) {
    inside.locals.push_back({.key = parameter.name.hash(), .value = variable_of(parameter)});
  }
  return inside;
}

}  // namespace

// The result has the argument's type. A motif that insists gets recursion and literals in any kernel.
Expr Generator::function_call(Dice at, const Expr& argument, bool insists) {
  const auto wants = [&](Dice where, Feature feature, uint64_t percent) {
    return (insists || favours(feature)) && where[feature].percent(percent) && may(feature);
  };
  const bool recursive =
      place.trips * place.crowd <= most_recursive_trips && wants(at, Feature::Recursion, 55);
  const Function& callee =
      function(recursive, at["variant"].below(recursive ? std::min<uint64_t>(breadth_, 2) : breadth_));
  const Parameter* taker =
      &callee.parameters[dice_["taker"][callee.name.hash()].below(callee.parameters.size())];
  Exprs arguments;
  for (const Parameter& parameter : callee.parameters) {
    const Dice own = at[parameter.name.hash()];
    // A parameter that gets a literal gets the same one from most calls.
    const Dice usual = dice_["argument"][callee.name.hash()][parameter.name.hash()];
    Expr passed;
    if (&parameter == taker) {
      passed = converted(own, parameter.type, argument);
    } else if (wants(usual, Feature::Constants, 55)) {
      passed = literal(own["differs"].percent(20) ? own : usual["value"], parameter.type);
    } else {
      passed = leaf(own, parameter.type);
    }
    arguments.push_back(parameter.name.text() == countdown ? passed % 4 : passed);
  }
  return converted(at, argument.type(), call(callee.name, callee.body.type(), std::move(arguments)));
}

const Function& Generator::function(bool recursive, uint64_t variant) {
  const Name name(std::string{recursive ? 'g' : 'f', static_cast<char>('1' + variant)});
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;
  const Dice at = dice_["function"][name.hash()];
  const Excursion inside(*this);
  Function drawn = recursive ? draw_recursive_function(at, name) : draw_helper(at, name, variant);
  // A hint may be on any function, even one that it does not suit.
  drawn.movable = sometimes(at["movable"], Feature::Hints, 40);
  drawn.iterative = sometimes(at["iterative"], Feature::Hints, 50);
  return functions_[name] = std::move(drawn);
}

Function Generator::draw_helper(Dice at, Name name, uint64_t variant) {
  Function helper{name};
  // Some parameters have the names of loops, which inlining must not mix up.
  constexpr std::string_view letters = "aijbcde";
  for (const char letter : letters.substr(0, at["parameters"].pick({1, 1, 1, 2, 2, 2, 2, 3, 3, 5, 7}))) {
    helper.parameters.push_back({Name(std::string(1, letter)), loaded(draw_type(at[letter]))});
  }
  place = place_in(helper);
  const Type type = helper.parameters[0].type;
  helper.body = value(at["body"], type, static_cast<int>(at["depth"].between(1, 2)));
  for (const Parameter& parameter : helper.parameters) {
    const Dice own = at[parameter.name.hash()];
    if (mentions(helper.body, parameter.name) || own["unused"].percent(15)) continue;
    helper.body = combined(own, helper.body, converted(own, type, variable_of(parameter)));
  }
  if (variant > 0 && at["nested"].percent(50)) {
    const Function& inner = function(false, variant - 1);
    Exprs arguments;
    for (const Parameter& parameter : inner.parameters) {
      const Dice own = at["inner"][arguments.size()];
      arguments.push_back(arguments.empty() ? converted(own, parameter.type, helper.body)
                                            : leaf(own, parameter.type));
    }
    helper.body = converted(at, type, call(inner.name, inner.body.type(), std::move(arguments)));
  }
  return helper;
}

// It counts its last parameter down to zero, now and then by way of a second function.
Function Generator::draw_recursive_function(Dice at, Name name) {
  const Type type = loaded(draw_type(at));
  Function drawn{name, {{Name("a"), type}}};
  if (at["pair"].percent(45)) drawn.parameters.push_back({Name("b"), type});
  drawn.parameters.push_back({Name(countdown), at["counter"].pick({Type::I32, Type::I64})});
  place = place_in(drawn);
  if (at["mutual"].percent(12)) {
    Function partner{Name(name.str() + "_back"), drawn.parameters, recursive_body(at["partner"], drawn)};
    drawn.body = recursive_body(at, partner);
    functions_[partner.name] = partner;
  } else {
    drawn.body = recursive_body(at, drawn);
  }
  return drawn;
}

Expr Generator::recursive_body(Dice at, const Function& callee) {
  Expr step = recursive_step(at["step"], callee);
  if (at["two steps"].percent(25))
    step = select(condition(at["test"], 0), step, recursive_step(at["other step"], callee));
  const Expr n = variable_of(callee.parameters.back());
  const Expr done = le(n, integer(0, n.type()));
  const Expr result = at["plain result"].percent(60) ? variable_of(callee.parameters[0])
                                                     : value(at["result"], callee.parameters[0].type, 1);
  return at["base first"].percent(70) ? select(done, result, step) : select(negation(done), step, result);
}

// A tail call, or one call or two with work left to do.
Expr Generator::recursive_step(Dice at, const Function& callee) {
  const Type type = callee.parameters[0].type;
  Exprs unchanged;
  for (const Parameter& parameter : callee.parameters) unchanged.push_back(variable_of(parameter));
  Exprs arguments = unchanged;
  if (at["changes"].percent(65)) arguments[0] = value(at["next"], type, 1);
  // Each new argument must be worked out from the old parameters.
  if (arguments.size() == 3 && at["rotates"].percent(60)) {
    arguments[1] = unchanged[0];
    if (at["swaps"].percent(50)) arguments[0] = unchanged[1];
  }
  arguments.back() = arguments.back() - 1;
  Expr first = call(callee.name, type, std::move(arguments));
  if (at["tail"].percent(40)) return first;
  unchanged.back() = unchanged.back() - 2;
  const Expr second = at["double"].percent(25)              ? call(callee.name, type, std::move(unchanged))
                      : sometimes(at, Feature::Repeats, 20) ? first
                                                            : leaf(at["leaf"], type);
  return operation(at["subtracts"].percent(12) ? Op::Sub : draw_update(at["op"], type),
                   at["order"].percent(50) ? Exprs{first, second} : Exprs{second, first});
}

}  // namespace nestsmith::generator
