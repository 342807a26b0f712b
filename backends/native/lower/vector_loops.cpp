// Lowering of vector loops: their groups of lanes, masks and accumulators, and lanes that must take turns.

#include <nestsmith/backends/native/lower/lowering.h>
#include <nestsmith/ir/limits.h>

namespace nestsmith::native {
namespace {

// A short loop becomes straight-line code, so that the tiles which it touches have constant addresses.
constexpr int64_t most_unrolled_groups = 8;
constexpr int64_t most_unrolled_nodes = 2000;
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
    lower_groups(loop, lo, hi);
  }
  for (const auto& [store, op, lanes] : std::exchange(accumulators_, {})) {
    const Value total = values_.reduce(op, values_.read(lanes));
    update(locate(store->buffer, store->indices, true), op, total);
  }
  values_.set_lanes(1);
}

// The loop runs at least once.
void Lowering::lower_groups(const Loop& loop, const Value& lo, const Value& hi) {
  const int lanes = values_.lanes();
  const Scope inside = scope_.inside(loop);
  const auto group = [&](const Value& first, Live live) {
    const Override running(live_, live);
    names_[loop.var].value = values_.add_scaled({.stride = 1}, first, 1);
    lower_block(loop.body, inside);
  };
  const auto full_group = [&](const Value& first) { group(first, {lanes}); };
  const auto partial_group = [&](const Value& first, const Value& count) {
    const Value lane = values_.cast({.stride = 1}, Type::I32);
    group(first, {lanes, values_.apply(Op::Lt, lane, values_.cast(count, Type::I32)).lo});
  };

  const Value trips = values_.add_scaled(hi, lo, -1);
  const float groups_guessed = std::max(1.0F, estimated_trips(loop, trips) / static_cast<float>(lanes));
  if (trips.is_integer_constant() && trips.constant > 0) {
    const int64_t groups = trips.constant / lanes;
    const auto start = [&](int64_t index) { return values_.add_scaled(lo, Value::integer(index), lanes); };
    const bool is_short = trips.constant <= limits::vector_width && groups <= most_unrolled_groups &&
                          groups * size_of(loop.body) <= most_unrolled_nodes;
    if (groups <= 1 || is_short) {
      for (int64_t index = 0; index < groups; ++index) full_group(start(index));
    } else {
      counted_loop(loop, lo, start(groups), lanes, groups_guessed, full_group);
    }
    if (const auto rest = static_cast<int>(trips.constant % lanes); rest > 0) group(start(groups), {rest});
    return;
  }
  if (fits_i32(loop.lo) && fits_i32(loop.hi) && scope_.range(loop.hi - loop.lo).hi <= lanes) {
    return partial_group(lo, trips);
  }

  const Value rest = values_.apply(Op::BitAnd, trips, Value::integer(lanes - 1));
  const Value tail = Value::scalar(Type::I64, values_.in_register(values_.add_scaled(hi, rest, -1)));
  open_if(Cond::Lt, lo, tail, usually);
  builder_.explain(BlockCause::Kind::HasGroup, &loop, lanes);
  counted_loop(loop, lo, tail, lanes, groups_guessed, full_group);
  builder_.close_if();
  open_if(Cond::Ne, rest, {}, usually);
  builder_.explain(BlockCause::Kind::HasRest, &loop, lanes);
  partial_group(tail, rest);
  builder_.close_if();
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
