// Lowering of calls and of functions' bodies. An `iterative` function becomes a loop with a turn for each
// tail call. The turns count toward the depth of calls, so the hint changes no fault.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/backends/native/runtime/workspace.h>
#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/traverse.h>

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
  const Value result = run_function(function, arguments, depth);
  selector_.store(stored_as(result.type), call_cell(0), values_.in_register(result));
  return std::move(builder_).finish(kind_);
}

void Lowering::count_call(Reg depth) {
  call_depth_ = depth;
  const Reg limit = selector_.integer({Type::I64}, limits::call_depth);
  check(Cond::Gt, depth, limit, {.kind = Fault::Kind::CallDepth, .name = invocation_.function->name});
  spend_budget(Value::integer(1));
}

Value Lowering::run_function(const Function& function, std::span<const Value> arguments, Reg depth) {
  const Override counted(call_depth_, depth);
  const Override inside(invocation_, {&function, arguments});
  count_call(depth);
  const auto loop = function.iterative ? tail_recursion_of(*kernel_, function) : std::nullopt;
  return loop ? lower_turns(*loop, function.body.type()) : lower(function.body);
}

// Jumps if the condition has that value.
Inst Lowering::branch_on(const Expr& condition, bool value) {
  const Exprs* negated = operands_of(condition, Op::Not);
  return negated != nullptr ? branch_on(negated->front(), !value)
                            : selector_.branch_if(lower(condition).lo, value);
}

Value Lowering::lower_turns(const TailRecursion& loop, Type type) {
  const auto last = [&] { return loop.last ? lower(loop.last) : values_.constant(type, {}); };
  // A call that makes no turn needs none of the loop's variables.
  builder_.open_if(branch_on(loop.goes_on, true), 0.5F);
  builder_.explain(BlockCause::Kind::Fails, invocation_.function);
  const Value result = values_.variable_from(last(), false);
  builder_.open_else();

  Turns turns{.accumulates = loop.accumulates};
  for (const Value& argument : invocation_.arguments)
    turns.parameters.push_back(values_.variable_from(argument, false));
  if (loop.accumulates) turns.gathered = values_.variable_from(identity(*loop.accumulates, type), false);
  const Reg depth = builder_.variable_from(call_depth_);
  std::vector<Value> parameters = turns.parameters;
  invocation_.arguments = parameters;
  const auto read_parameters = [&] {
    for (size_t i = 0; i < parameters.size(); ++i) parameters[i].lo = builder_.read(turns.parameters[i].lo);
  };

  builder_.open_loop(usual_turns);
  builder_.explain(BlockCause::Kind::Turn, invocation_.function);
  read_parameters();
  call_depth_ = builder_.read(depth);
  lower_turn(loop.turn, turns);
  count_call(selector_.by_constant(Op::Add, {Type::I64}, call_depth_, 1));
  builder_.assign(depth, call_depth_);
  read_parameters();
  builder_.close_loop(branch_on(loop.goes_on, true));

  call_depth_ = depth;
  invocation_.arguments = turns.parameters;
  const Value end = last();
  values_.assign(result, loop.accumulates ? values_.apply(*loop.accumulates, turns.gathered, end) : end);
  builder_.close_if();
  return result;
}

void Lowering::lower_turn(const Expr& expr, const Turns& turns) {
  const Exprs& operands = *operand_list(expr);
  if (expr.as<Call>() != nullptr) {
    for (size_t i = 0; i < operands.size(); ++i) values_.assign(turns.parameters[i], lower(operands[i]));
  } else if (operands_of(expr, Op::Select) != nullptr) {
    builder_.open_if(branch_on(operands[0], false), 0.5F);
    explain_arm(operands[0], true);
    lower_turn(operands[1], turns);
    builder_.open_else();
    lower_turn(operands[2], turns);
    builder_.close_if();
  } else {
    const Value more = lower(operands[0]);
    const Value so_far = Value::scalar(expr.type(), builder_.read(turns.gathered.lo));
    values_.assign(turns.gathered, values_.apply(*turns.accumulates, so_far, more));
    lower_turn(operands[1], turns);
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
  if (call_depth_ == no_reg && plan_ == nullptr && function.iterative &&
      shared_.callees.take_room_for(function))
    return run_function(function, arguments, depth_of_call(function));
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
  const Type type = function.body.type();
  const uint32_t number = shared_.callees.number_of(function.name);
  const auto make = [&] {
    selector_.store(Type::I64, call_cell(0), depth_of_call(function));
    for (size_t i = 0; i < arguments.size(); ++i) {
      selector_.store(stored_as(arguments[i].type), call_cell(i + 1), values_.in_register(arguments[i]));
    }
    selector_.call(number);
    return selector_.load(stored_as(type), call_cell(0));
  };
  if (!function.movable || arguments.size() >= max_operands) return Value::scalar(type, make());
  // At another depth, the same call might fault.
  std::array<Reg, max_operands> operands{call_depth_};
  for (size_t i = 0; i < arguments.size(); ++i) operands[i + 1] = values_.in_register(arguments[i]);
  return Value::scalar(type, builder_.shared_call(number, operands, make));
}

}  // namespace nestsmith::native
