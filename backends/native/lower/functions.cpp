// Lowering of calls and of functions' bodies. An `iterative` function becomes a loop with a turn for each
// tail call. The turns count toward the depth of calls, so the hint changes no fault.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/backends/native/runtime/workspace.h>
#include <nestsmith/ir/limits.h>

namespace nestsmith::native {
namespace {

constexpr float usual_turns = 8;

}  // namespace

Address Lowering::call_cell(size_t index) const { return workspace_cell(shared_.call_cells + 8 * index); }

MachineFunction Lowering::function_body(const Function& function) && {
  const Reg depth = selector_.load(Type::I64, call_cell(0));
  std::vector<Value> arguments;
  arguments.reserve(function.parameters.size());
  for (const Parameter& parameter : function.parameters) {
    const Reg argument = selector_.load(stored_as(parameter.type), call_cell(1 + arguments.size()));
    arguments.push_back(Value::scalar(parameter.type, argument));
  }
  const Value result = runs_as_loop(function)
                           ? lower_turns(function, arguments, depth)
                           : enter(function, arguments, depth, [&] { return lower(function.body); });
  selector_.store(stored_as(result.type), call_cell(0), values_.in_register(result));
  return std::move(builder_).finish(kind_);
}

Value Lowering::enter(const Function& function, std::span<const Value> arguments, Reg depth,
                      const std::function<Value()>& body) {
  const Override counted(call_depth_, depth);
  const Override inside(invocation_, {&function, arguments});
  const Reg limit = selector_.integer({Type::I64}, limits::call_depth);
  check(Cond::Gt, depth, limit, {.kind = Fault::Kind::CallDepth, .name = function.name});
  spend_budget(Value::integer(1));
  return body();
}

Value Lowering::lower_turns(const Function& function, std::span<const Value> arguments, Reg depth) {
  const Type type = function.body.type();
  Turns turns{TailCalls(function)};
  const std::optional<Op> op = turns.calls.accumulates();
  for (const Value& argument : arguments) turns.parameters.push_back(values_.variable_from(argument, false));
  turns.result = values_.variable_from(op ? identity(*op, type) : values_.constant(type, {}), false);
  turns.again = builder_.variable_from(selector_.integer({Type::I32}, 0));
  const Reg next_depth = builder_.variable_from(depth);

  builder_.open_loop(usual_turns);
  builder_.explain(BlockCause::Kind::Turn, &function);
  const auto current = [&](const Value& variable) {
    return Value::scalar(variable.type, builder_.read(variable.lo));
  };
  std::vector<Value> parameters;
  std::ranges::transform(turns.parameters, std::back_inserter(parameters), current);
  enter(function, parameters, builder_.read(next_depth), [&] {
    lower_tail(function.body, turns, current(turns.result));
    builder_.assign(next_depth, selector_.by_constant(Op::Add, {Type::I64}, call_depth_, 1));
    return Value();
  });
  builder_.close_loop(selector_.test(Kind::Branch, Cond::Ne, Type::I32, turns.again, no_reg));
  return turns.result;
}

// `gathered` is what the operations above this one have left to be combined with its value.
void Lowering::lower_tail(const Expr& expr, const Turns& turns, const Value& gathered) {
  const std::optional<Op> op = turns.calls.accumulates();
  const auto* apply = expr.as<Apply>();
  if (!turns.calls.lie_in(expr)) {
    const Value value = lower(expr);
    values_.assign(turns.result, op ? values_.apply(*op, gathered, value) : value);
    builder_.assign(turns.again, selector_.integer({Type::I32}, 0));
  } else if (apply == nullptr) {
    std::vector<Value> arguments;
    for (const Expr& arg : expr.as<Call>()->args) arguments.push_back(lower(arg));
    for (size_t i = 0; i < arguments.size(); ++i) values_.assign(turns.parameters[i], arguments[i]);
    if (op) values_.assign(turns.result, gathered);
    builder_.assign(turns.again, selector_.integer({Type::I32}, 1));
  } else if (is_lazy(apply->op)) {
    const Exprs& args = apply->args;
    const Expr yes = apply->op == Op::Or ? boolean(true) : args[1];
    const Expr no = apply->op == Op::And ? boolean(false) : args.back();
    // An arm that ends the loop runs only once.
    const bool goes_on = turns.calls.lie_in(yes);
    const float share = goes_on && turns.calls.lie_in(no) ? 0.5F : 1 - 1 / usual_turns;
    builder_.open_if(selector_.branch_if(lower(args[0]).lo, !goes_on), share);
    explain_arm(args[0], goes_on);
    lower_tail(goes_on ? yes : no, turns, gathered);
    builder_.open_else();
    lower_tail(goes_on ? no : yes, turns, gathered);
    builder_.close_if();
  } else {
    const size_t leading = turns.calls.leading_operand(*apply);
    lower_tail(apply->args[leading], turns,
               values_.apply(apply->op, gathered, lower(apply->args[1 - leading])));
  }
}

Value Lowering::lower_call(const Expr& expr, const Call& call) {
  const Function& function = shared_.callees.function(call.function);
  std::vector<Value> arguments;
  arguments.reserve(call.args.size());
  for (const Expr& arg : call.args) arguments.push_back(lower(arg));

  // A function that is called inlines nothing, so that the depth of calls is counted exactly.
  const bool inlining = invocation_.function != nullptr;
  if (call_depth_ == no_reg && (inlining || shared_.callees.can_inline(call.function))) {
    if (!inlining) shared_.callees.note_inlined(call.function);
    const Override inside(invocation_, {&function, arguments});
    return lower(function.body);
  }
  if (call_depth_ == no_reg && plan_ == nullptr && runs_as_loop(function) &&
      shared_.callees.take_room_for(function))
    return lower_turns(function, arguments, depth_of_call(function));
  if (std::ranges::all_of(arguments, &Value::uniform)) {
    return uniform_when_live(expr.type(), [&] { return call_function(function, arguments); });
  }
  return for_each_lane(arguments, expr.type(),
                       [&](std::span<const Value> lane) { return call_function(function, lane); });
}

// A call from the kernel's body also leaves its place behind, for a fault further down to name.
Reg Lowering::depth_of_call(const Function& function) {
  const Shape index{Type::I64};
  if (call_depth_ != no_reg) return selector_.by_constant(Op::Add, index, call_depth_, 1);
  const Reg site =
      selector_.integer(index, add_site({.kind = Fault::Kind::CallDepth, .name = function.name}));
  selector_.store(Type::I64, workspace_cell(offsetof(WorkspaceHeader, details.calling_site)), site);
  return selector_.integer(index, 1);
}

Value Lowering::call_function(const Function& function, std::span<const Value> arguments) {
  selector_.store(Type::I64, call_cell(0), depth_of_call(function));
  for (size_t i = 0; i < arguments.size(); ++i) {
    selector_.store(stored_as(arguments[i].type), call_cell(i + 1), values_.in_register(arguments[i]));
  }
  selector_.call(shared_.callees.number_of(function.name));
  const Type type = function.body.type();
  return Value::scalar(type, selector_.load(stored_as(type), call_cell(0)));
}

}  // namespace nestsmith::native
