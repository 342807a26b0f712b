// Lowering of vector loops: their masks and accumulators, and lanes that must take turns.

#include <nestsmith/backends/native/lower/lowering.h>

namespace nestsmith::native {
namespace {

constexpr float usually = 0.9F;

}  // namespace

void Lowering::lower_vector_loop(const Loop& loop, const VectorPlan& plan, const Value& lo, const Value& hi) {
  values_.set_lanes(std::min(loop.marks.vector, selector_.lanes_of(Type::I32)));
  for (const Store* store : plan.reductions()) {
    const Storage& storage = storage_of(store->buffer);
    // The total is stored even if nothing was added to it, when the cell may be another thread's.
    const auto is_this = [&](const Stmt& stmt) { return stmt.as<Store>() == store; };
    if (is_shared(storage) && std::ranges::none_of(loop.body, is_this)) continue;
    const Op op = *reordering_operator(*store, storage.buffer->type);
    accumulators_.push_back({store, op, values_.variable_from(identity(op, store->value.type()), true)});
  }
  {
    const Override vectorized(plan_, &plan);
    if (!lower_packed_loop(loop, lo, hi)) lower_groups(loop, lo, hi);
  }
  for (const auto& [store, op, lanes] : std::exchange(accumulators_, {})) {
    const Value total = values_.reduce(op, values_.read(lanes));
    update(locate(store->buffer, store->indices, true), op, total);
  }
  values_.set_lanes(1);
}

Value Lowering::identity(Op op, Type type) {
  const Interval all = Interval::of(type);
  const int64_t value = op == Op::Mul      ? 1
                        : op == Op::BitAnd ? -1
                        : op == Op::Min    ? all.hi
                        : op == Op::Max    ? all.lo
                                           : 0;
  return values_.constant(type, Scalar::of(value));
}

// False if the store's cell has no accumulator.
bool Lowering::accumulate(const Store& store, const Value& value) {
  const auto found = std::ranges::find_if(accumulators_, [&](const Accumulator& accumulator) {
    return accumulator.store->buffer == store.buffer && accumulator.store->indices == store.indices;
  });
  if (found == accumulators_.end()) return false;
  const Value old = values_.read(found->lanes);
  values_.assign(found->lanes, only_live(values_.apply(*store.update, old, value), old));
  return true;
}

Value Lowering::live_mask() {
  return Value::lanes(Type::Bool, live_.mask != no_reg
                                      ? live_.mask
                                      : selector_.mask_constant(Type::I32, (1U << live_.count) - 1));
}

Value Lowering::only_live(const Value& value, const Value& otherwise) {
  if (live_.mask == no_reg && live_.count == values_.lanes()) return value;
  return values_.select(live_mask(), value, otherwise);
}

Lowering::Live Lowering::restricted_to(const Value& condition) {
  const bool all_live = live_.mask == no_reg && live_.count == selector_.lanes_of(Type::I32);
  return {live_.count, (all_live ? condition : values_.apply(Op::BitAnd, live_mask(), condition)).lo, true};
}

void Lowering::when_any_live(const std::function<void()>& body) {
  if (!live_.maybe_none) return body();
  open_if(Cond::Ne, Value::scalar(Type::I32, selector_.mask_bits(live_.mask)), {}, usually);
  const Override some(live_.maybe_none, false);
  body();
  builder_.close_if();
}

Value Lowering::uniform_when_live(Type type, const std::function<Value()>& compute) {
  if (!live_.maybe_none) return compute();
  const Value result = values_.variable_from(values_.constant(type, {}), false);
  when_any_live([&] { values_.assign(result, compute()); });
  return result;
}

Address Lowering::lane_slot(size_t slot, Type type, const Value& lane) {
  const auto size = static_cast<uint8_t>(bytes_of(stored_as(type)));
  Address address = workspace_cell(shared_.lane_cells + slot * lane_cell_bytes);
  if (lane.is_integer_constant()) {
    address.disp += static_cast<int32_t>(lane.constant * size);
  } else {
    address.index = values_.in_register(lane);
    address.scale = size;
  }
  return address;
}

Value Lowering::in_lane(const Value& input, size_t slot, const Value& lane) {
  if (input.uniform()) return input;
  if (!input.in_vectors()) return values_.add_scaled(input.with_stride(0), lane, input.stride);
  const Type type = input.form == Form::NarrowLanes ? Type::I32 : input.type;
  return values_.cast(Value::scalar(type, selector_.load(stored_as(type), lane_slot(slot, type, lane))),
                      input.type);
}

void Lowering::put_lanes(size_t slot, const Value& value) {
  const Type type = value.form == Form::NarrowLanes ? Type::I32 : stored_as(value.type);
  const Value lanes = values_.in_lanes(values_.cast(value, type));
  const int capacity = selector_.lanes_of(type);
  for (int part = 0; part < values_.parts_of(type); ++part)
    selector_.store(type, lane_slot(slot, type, Value::integer(part * capacity)), lanes.part(part),
                    {capacity});
}

Value Lowering::get_lanes(size_t slot, Type type) {
  if (type == Type::Bool) {
    const Value zero = values_.constant(Type::I32, {});
    return values_.apply(Op::Gt, get_lanes(slot, Type::I32), zero);
  }
  const int capacity = selector_.lanes_of(type);
  return values_.by_parts(type, [&](int part) {
    return selector_.load(type, lane_slot(slot, type, Value::integer(part * capacity)), {capacity});
  });
}

// The results have slot 0, and the inputs those after it.
Value Lowering::for_each_lane(std::span<const Value> inputs, std::optional<Type> result,
                              const std::function<Value(std::span<const Value>)>& body) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].in_vectors()) put_lanes(i + 1, inputs[i]);
  }
  std::vector<Value> scalars(inputs.size());
  const auto take_turn = [&](const Value& lane) {
    for (size_t i = 0; i < inputs.size(); ++i) scalars[i] = in_lane(inputs[i], i + 1, lane);
    const Override alone(live_, {});
    const Value value = body(scalars);
    if (result) selector_.store(stored_as(*result), lane_slot(0, *result, lane), values_.in_register(value));
  };
  if (unrolls_turns()) {
    for (int lane = 0; lane < live_.count; ++lane) take_turn(Value::integer(lane));
  } else {
    when_any_live([&] {
      const Reg waiting = builder_.variable_from(
          live_.mask != no_reg ? selector_.mask_bits(live_.mask)
                               : selector_.integer({Type::I32}, (1 << live_.count) - 1));
      builder_.open_loop(static_cast<float>(live_.count));
      builder_.explain(BlockCause::Kind::Lane, &plan_->loop(), live_.count);
      const Reg bits = builder_.read(waiting);
      const Value lane = values_.cast(Value::scalar(Type::I32, selector_.lowest_bit(bits)), Type::I64);
      builder_.assign(waiting, selector_.without_lowest_bit(bits));
      take_turn(lane);
      builder_.close_loop(selector_.test(Kind::Branch, Cond::Ne, Type::I32, waiting, no_reg));
    });
  }
  return result ? get_lanes(0, *result) : Value();
}

}  // namespace nestsmith::native
