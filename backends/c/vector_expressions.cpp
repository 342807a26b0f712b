#include <nestsmith/backends/c/vector_expressions.h>
#include <nestsmith/backends/lanes.h>
#include <nestsmith/ir/analysis/calls.h>
#include <nestsmith/ir/flat_subscripts.h>
#include <nestsmith/ir/traverse.h>

#include <bit>

namespace nestsmith::c {
namespace {

// With these limits, sums of strides cannot overflow, and calls cannot blow a loop up.
constexpr Interval lane_strides = {-(1 << 20), 1 << 20};
constexpr int64_t most_inlined_nodes = 20000;
constexpr int deepest_inlined = 50;
constexpr int deepest_vector_text = 20;

}  // namespace

std::optional<int64_t> VectorExpressionWriter::stride_of(const Expr& expr) const {
  if (const auto* var = expr.as<Var>()) {
    const auto* known = group_->strides.find(var->name);
    return known != nullptr ? *known : 0;
  }
  if (const auto* read = expr.as<Load>(); read != nullptr && group_->lane_types.find(read->buffer) != nullptr)
    return std::nullopt;
  const auto* sum = expr.as<Linear>();
  const auto* node = expr.as<Apply>();
  const bool adds =
      expr.type() == Type::I64 && node != nullptr && (node->op == Op::Add || node->op == Op::Sub);
  std::optional<int64_t> total = 0;
  size_t position = 0;
  for_each_child(expr, [&](const Expr& child) {
    const int64_t factor = sum != nullptr ? sum->terms[position].factor
                                          : (adds && node->op == Op::Sub && position == 1 ? -1 : 1);
    ++position;
    const std::optional<int64_t> stride = total ? stride_of(child) : std::nullopt;
    if (stride == 0) return;
    const bool is_even = stride && (sum != nullptr || adds) && Interval{factor, factor}.within(lane_strides);
    total = is_even ? std::optional(*total + factor * *stride) : std::nullopt;
    // Lanes that cancel are rare, and would pass for an expression without the loop's variable.
    if (total && (*total == 0 || !Interval{*total, *total}.within(lane_strides))) total.reset();
  });
  return total;
}

Type VectorExpressionWriter::narrowest_for(Interval range, Type type) const {
  if (group_->mask_type == Type::U8 && range.within(Interval::of(Type::U8))) return Type::U8;
  if (group_->mask_type == Type::I16 && range.within(Interval::of(Type::I16))) return Type::I16;
  return range.within(Interval::of(Type::I32)) ? Type::I32 : type;
}

Type VectorExpressionWriter::lane_type(const Expr& expr) const {
  if (expr.type() == Type::Bool) return group_->mask_type;
  return is_float(expr.type()) ? expr.type() : narrowest_for(group_->unguarded.range(expr), expr.type());
}

Text VectorExpressionWriter::kept(const Text& vector, std::string_view role) {
  if (vector.depth == 0) return vector;
  Text result{.code = body_.invent(role), .type = vector.type};
  body_.line("const {} {} = {};", group_->ops.type_name(vector.type), result.code, vector.code);
  return result;
}

Text VectorExpressionWriter::lanes(const Expr& expr, Type lane) {
  VectorOps& ops = group_->ops;
  if (const auto stride = stride_of(expr)) {
    const auto early = std::ranges::find(hoisted_, expr, &std::pair<Expr, Text>::first);
    const Text first = ops.splat(early != hoisted_.end() ? early->second : value(expr), lane);
    return *stride == 0 ? first : ops.apply(Op::Add, {first, ops.ramp(*stride, lane)});
  }
  const Text result = ops.convert(computed(expr, std::min(lane, lane_type(expr))), lane);
  return result.depth > deepest_vector_text ? kept(result, "part") : result;
}

// The result may have wider lanes than were asked for.
Text VectorExpressionWriter::computed(const Expr& expr, Type lane) {
  if (const auto* var = expr.as<Var>())
    return {.code = body_.use(var->name), .type = group_->lane_types[var->name]};
  if (const auto* sum = expr.as<Linear>()) return summed(*sum, lane);
  if (const auto* read = expr.as<Load>()) return loaded_lanes(*read, lane);
  if (expr.as<Call>() != nullptr) return called(expr, lane);
  return applied(expr, *expr.as<Apply>(), lane);
}

Text VectorExpressionWriter::summed(const Linear& sum, Type lane) {
  VectorOps& ops = group_->ops;
  std::optional<Text> total;
  if (sum.constant != 0) total = ops.splat(index_literal(sum.constant), lane);
  for (const Term& term : sum.terms) {
    Text part = lanes(term.atom, lane);
    if (term.factor != 1) part = ops.apply(Op::Mul, {ops.splat(index_literal(term.factor), lane), part});
    total = total ? ops.apply(Op::Add, {*total, part}) : part;
  }
  return *total;
}

// A last subscript such as `4 * k + 1` comes from unrolling, so the cells beside it are wanted too.
std::optional<int> VectorExpressionWriter::column_of(const Load& read) const {
  const Buffer& buffer = *scope_->buffer(read.buffer);
  const Expr& last = read.indices.back();
  if (is_narrow(buffer.type) || stride_of(last) != 0 || !last->pure() ||
      stores_to(*group_->body, read.buffer))
    return std::nullopt;
  const int64_t run = 16 / bytes_of(buffer.type);
  const Linear sum = terms_of(last);
  if (std::ranges::none_of(sum.terms, [&](const Term& term) { return term.factor % run == 0; }))
    return std::nullopt;
  const int64_t column = sum.constant & (run - 1);
  const auto exists = [&](int64_t cell) {
    return group_->unguarded.proves_in_bounds(last + (cell - column), buffer.dims.back());
  };
  return exists(0) && exists(run - 1) ? std::optional(static_cast<int>(column)) : std::nullopt;
}

bool VectorExpressionWriter::is_in_bounds(Name buffer, const Exprs& indices) const {
  for (size_t d = 0; d < indices.size(); ++d) {
    if (!scope_->proves_in_bounds(indices[d], scope_->buffer(buffer)->dims[d])) return false;
  }
  return true;
}

// Does each cell serve two lanes, all of them live?
bool VectorExpressionWriter::is_halved(const Load& read) const {
  const auto varies = [&](const Expr& index) { return stride_of(index) != 0; };
  return group_->starts_even && !group_->mask && group_->ops.lanes() >= 4 &&
         read.indices.back() == variable(group_->var) / 2 &&
         std::ranges::count_if(read.indices, varies) == 1 && is_in_bounds(read.buffer, read.indices);
}

Text VectorExpressionWriter::loaded_lanes(const Load& read, Type lane) {
  if (const Type* held = group_->lane_types.find(read.buffer))
    return {.code = body_.use(read.buffer), .type = *held};
  if (is_halved(read)) {
    const Buffer declared = *scope_->buffer(read.buffer);
    const Text first = row_major(values(read.indices), values(declared.dims));
    return group_->ops.load_twice({body_.use(read.buffer), declared.type, first}, lane);
  }
  LaneCells cells = cells_of(read.buffer, read.indices, false);
  cells.first_is_live = group_->guards == 0;
  cells.column = column_of(read);
  return group_->ops.load(cells, lane, mask_for(read.buffer, read.indices));
}

Expr VectorExpressionWriter::without_calls(const Expr& expr) {
  if (!expr->has_call) return expr;
  Expr inner = map_children(expr, [&](const Expr& child) { return without_calls(child); });
  const auto* callee = inner.as<Call>();
  // An argument that the body does not use must still be checked.
  if (callee == nullptr || may_recurse(*kernel_, callee->function) ||
      !std::ranges::all_of(callee->args, [&](const Expr& arg) { return cannot_fail(arg); }))
    return inner;
  int64_t largest = 1;
  for (const Expr& arg : callee->args) largest = std::max<int64_t>(largest, arg->size);
  const Expr& body = kernel_->function(callee->function)->body;
  group_->inlined_nodes += largest * body->size;
  const bool fits =
      group_->inlined_nodes <= most_inlined_nodes && inner->depth + body->depth <= deepest_inlined;
  return fits ? without_calls(inlined(*kernel_, *callee)) : inner;
}

// Under a guard, more is known than where the statement starts.
Text VectorExpressionWriter::called(const Expr& call, Type lane) {
  const Expr body = without_calls(call);
  group_->is_refused |= body.as<Call>() != nullptr;
  return group_->is_refused ? Text{.code = "0", .type = lane} : lanes(body, lane);
}

Text VectorExpressionWriter::applied(const Expr& expr, const Apply& node, Type lane) {
  if (is_lazy(node.op)) return chosen(node, lane);
  if (is_comparison(node.op)) return compared(node);
  if (node.op == Op::Cast) return converted(node.args[0], expr.type(), lane);
  if (is_integer(expr.type()) && !keeps_to_low_bits(node.op)) {
    if (auto result = by_constant(expr, node, lane)) return *std::move(result);
    lane = node.op >= Op::Shl && node.op <= Op::UShr ? expr.type() : lane_type(expr);
    for (const Expr& arg : node.args) lane = std::max(lane, lane_type(arg));
  }
  std::vector<Text> args;
  for (const Expr& arg : node.args) args.push_back(lanes(arg, lane));
  return group_->ops.apply(node.op, args);
}

std::optional<Text> VectorExpressionWriter::by_constant(const Expr& expr, const Apply& node, Type lane) {
  if (node.op > Op::UShr || !node.args[1].as_int()) return std::nullopt;
  VectorOps& ops = group_->ops;
  const Expr& operand = node.args[0];
  const int64_t number = *node.args[1].as_int();
  const bool may_be_negative = group_->unguarded.range(operand).lo < 0;
  // These operators can take all 16 bits of a lane for a value that is not negative.
  const bool fills_short = group_->mask_type == Type::I16 && lane_type(expr) == Type::I16 &&
                           group_->unguarded.range(operand).within(Interval::of(Type::U16));
  const Type own = fills_short ? Type::I16 : lane_type(operand);
  const auto shifted = [&](int64_t count) {
    return ops.shift_right(lanes(operand, own), count, may_be_negative);
  };
  if (node.op >= Op::Shl) {
    const int64_t count = number & (8 * bytes_of(expr.type()) - 1);
    if (node.op == Op::UShr && may_be_negative) return std::nullopt;
    if (node.op != Op::Shl) return shifted(count);
    const auto factor = static_cast<int64_t>(uint64_t{1} << count);
    return ops.apply(Op::Mul, {lanes(operand, lane), ops.splat(index_literal(factor), lane)});
  }
  if (number <= 0) return std::nullopt;
  if (const auto divisor = static_cast<uint64_t>(number); std::has_single_bit(divisor)) {
    if (node.op == Op::Div) return shifted(std::countr_zero(divisor));
    return ops.apply(Op::BitAnd, {lanes(operand, lane), ops.splat(index_literal(number - 1), lane)});
  }
  const Type wide = std::max(own, lane_type(node.args[1]));
  if (node.op == Op::Div) return ops.divide(lanes(operand, wide), number, may_be_negative);
  const Text dividend = kept(lanes(operand, wide), "dividend");
  const Text whole =
      ops.apply(Op::Mul, {ops.divide(dividend, number, may_be_negative), lanes(node.args[1], wide)});
  return ops.apply(Op::Sub, {dividend, whole});
}

Text VectorExpressionWriter::compared(const Apply& node) {
  const Type lane = std::max(lane_type(node.args[0]), lane_type(node.args[1]));
  return group_->ops.apply(node.op, {lanes(node.args[0], lane), lanes(node.args[1], lane)});
}

Text VectorExpressionWriter::converted(const Expr& operand, Type to, Type lane) {
  VectorOps& ops = group_->ops;
  if (operand.type() == Type::Bool) {
    const Text truth = ops.apply(Op::Neg, {lanes(operand)});
    return ops.convert(truth, lane);
  }
  if (is_integer(operand.type()) && is_integer(to)) return lanes(operand, lane);
  return ops.convert(lanes(operand), to);
}

bool VectorExpressionWriter::cannot_fail(const Expr& expr) const {
  bool safe = !may_recurse(*kernel_, expr);
  for_each_node(expr, [&](const Expr& node) {
    const auto* read = node.as<Load>();
    safe = safe && (read == nullptr || is_in_bounds(read->buffer, read->indices));
  });
  return safe;
}

Text VectorExpressionWriter::chosen(const Apply& choice, Type lane) {
  VectorOps& ops = group_->ops;
  Text condition = lanes(choice.args[0]);
  const auto arm = [&](const Expr& expr, bool holds) {
    if (cannot_fail(expr)) return lanes(expr, lane);
    condition = kept(condition, "condition");
    Text result{.code = body_.invent("arm"), .type = lane};
    body_.line("{} {} = {{0}};", ops.type_name(lane), result.code);
    guarded(choice.args[0], condition, holds,
            [&] { body_.line("{} = {};", result.code, lanes(expr, lane).code); });
    return result;
  };
  const Text first = arm(choice.args[1], choice.op != Op::Or);
  if (choice.op != Op::Select)
    return ops.apply(choice.op == Op::And ? Op::BitAnd : Op::BitOr, {condition, first});
  const Text second = arm(choice.args[2], false);
  return ops.select(condition, first, second);
}

void VectorExpressionWriter::guarded(const Expr& condition, const Text& mask, bool holds,
                                     const std::function<void()>& write) {
  VectorOps& ops = group_->ops;
  Text live = holds ? mask : ops.apply(Op::Not, {mask});
  if (group_->mask) live = ops.apply(Op::BitAnd, {*group_->mask, live});
  live = kept(live, "live");
  const std::optional<Text> outer_mask = std::exchange(group_->mask, live);
  const Scope outer = std::exchange(*scope_, scope_->given(condition, holds));
  body_.open(fmt::format("if ({})", ops.any(live)));
  ++group_->guards;
  write();
  --group_->guards;
  body_.close();
  scope_ = outer;
  group_->mask = outer_mask;
}

std::optional<Text> VectorExpressionWriter::mask_for(Name buffer, const Exprs& indices) const {
  if (!group_->mask || group_->is_tail) return group_->mask;
  const Exprs& dims = scope_->buffer(buffer)->dims;
  for (size_t d = 0; d < indices.size(); ++d) {
    if (stride_of(indices[d]) != 0 && !group_->unguarded.proves_in_bounds(indices[d], dims[d]))
      return group_->mask;
  }
  return std::nullopt;
}

// Each subscript is a scalar if it has a stride, and else a vector.
void VectorExpressionWriter::check_subscripts(const Touch& touch, const std::vector<Text>& subscripts) {
  VectorOps& ops = group_->ops;
  const Exprs& dims = scope_->buffer(touch.buffer)->dims;
  for (size_t d = 0; d < dims.size(); ++d) {
    const Expr& index = touch.indices[d];
    if (scope_->proves_in_bounds(index, dims[d])) continue;
    const std::optional<int64_t> stride = stride_of(index);
    if (stride == 0) {
      check_lanes(outside(subscripts[d], value(dims[d])), touch, subscripts,
                  [&] { return group_->mask ? ops.first(*group_->mask) : "0"; });
      continue;
    }
    const Type lane = std::max(lane_type(index), lane_type(dims[d]));
    const Text all = kept(stride ? lanes(index, lane) : ops.convert(subscripts[d], lane), "at");
    const Text below = ops.apply(Op::Lt, {all, ops.splat(index_literal(0), lane)});
    Text wrong = ops.apply(Op::BitOr, {below, ops.apply(Op::Ge, {all, lanes(dims[d], lane)})});
    if (group_->mask) wrong = ops.apply(Op::BitAnd, {wrong, ops.convert(*group_->mask, lane)});
    wrong = kept(wrong, "outside");
    check_lanes(ops.any(wrong), touch, subscripts, [&] { return ops.first(wrong); });
  }
}

LaneCells VectorExpressionWriter::cells_of(Name buffer, const Exprs& written, bool writes) {
  VectorOps& ops = group_->ops;
  const Buffer declared = *scope_->buffer(buffer);
  std::optional<Exprs> overrunning =
      written.empty() ? std::nullopt : as_overrunning(written, declared.dims.back().as_int().value_or(0));
  if (overrunning && !is_in_bounds(buffer, written)) overrunning.reset();
  const Exprs& indices = overrunning ? *overrunning : written;
  std::vector<Text> subscripts;
  for (const Expr& index : indices)
    subscripts.push_back(stride_of(index) ? value(index) : kept(lanes(index), "at"));
  if (!overrunning) check_subscripts({buffer, indices, writes}, subscripts);

  const bool gathers =
      !std::ranges::all_of(indices, [&](const Expr& index) { return stride_of(index).has_value(); });
  LaneCells cells{.array = body_.use(buffer), .type = declared.type};
  Expr stride = integer(0);
  Expr reach;  // the cells from the first subscript that differs by lane
  for (size_t d = 0; d < indices.size(); ++d) {
    stride = stride * declared.dims[d] + stride_of(indices[d]).value_or(0);
    if (reach || stride_of(indices[d]) != 0) reach = reach ? reach * declared.dims[d] : declared.dims[d];
  }
  const Type lane = gathers ? lane_type(reach) : Type::I64;
  for (size_t d = 0; gathers && d < indices.size(); ++d) {
    if (cells.offsets) cells.offsets = ops.apply(Op::Mul, {*cells.offsets, lanes(declared.dims[d], lane)});
    if (stride_of(indices[d]) == 0) continue;
    const Text part = stride_of(indices[d]) ? lanes(indices[d], lane) : ops.convert(subscripts[d], lane);
    cells.offsets = cells.offsets ? ops.apply(Op::Add, {*cells.offsets, part}) : part;
    subscripts[d] = index_literal(0);
  }
  cells.stride = value(stride);
  cells.first = row_major(subscripts, values(declared.dims));
  return cells;
}

}  // namespace nestsmith::c
