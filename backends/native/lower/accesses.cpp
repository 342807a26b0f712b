// Lowering of loads and stores. Lanes that are near each other move as whole vectors, and are then shuffled.
// Others are gathered or scattered, and where there is no instruction for that, they take turns.

#include <nestsmith/backends/native/lower/lowering.h>

namespace nestsmith::native {
namespace {

// Past this, a gather beats loading all the cells in between.
constexpr int64_t longest_nearby_stride = 4;

bool is_nearby(int64_t stride) { return stride != 0 && std::abs(stride) <= longest_nearby_stride; }

// The cells from the lowest to the highest of some lanes that are a stride apart, counted from the first
// lane's.
struct Stretch {
  int stride;
  int lanes;

  [[nodiscard]] int lowest() const { return std::min(0, (lanes - 1) * stride); }
  [[nodiscard]] int cells() const { return (lanes - 1) * std::abs(stride) + 1; }

  // Calls visit(lane, cell) for each lane in the `count` cells from `first`, with the cell counted from
  // there.
  template <class Visit>
  void for_each_in(int first, int count, const Visit& visit) const {
    for (int lane = 0; lane < lanes; ++lane) {
      if (const int cell = lane * stride - first; cell >= 0 && cell < count) visit(lane, cell);
    }
  }
};

}  // namespace

// Its count is 0 or less if the part has no live lane.
LaneSet Lowering::live_in_part(Type type, int part) {
  const int capacity = selector_.lanes_of(type);
  return {std::min(capacity, live_.count - part * capacity),
          live_.mask != no_reg ? values_.mask_part(live_.mask, type, part) : no_reg};
}

// Such a cell can be read and written in all its lanes, live or not.
bool Lowering::is_whole_private_cell(const Place& place) const {
  return place.storage->per_lane && !place.scattered && place.affine.stride == 1 &&
         (!live_.maybe_none || place.safety == Safety::Anywhere);
}

Value Lowering::load_from(const Place& place) {
  const Type element = place.element();
  const Type type = loaded(element);
  if (place.uniform()) {
    const auto load = [&] { return Value::scalar(type, selector_.load(element, address_of(place))); };
    return place.safety == Safety::Anywhere || !live_.maybe_none ? load() : uniform_when_live(type, load);
  }
  if (is_whole_private_cell(place)) {
    const int capacity = selector_.lanes_of(type);
    return values_.by_parts(type, [&](int part) {
      return selector_.load(element, address_of(place, part * capacity), {capacity});
    });
  }
  if (const std::optional<Value> halves = load_by_halves(place)) return *halves;
  const std::optional<Value> nearby = load_nearby(place);
  return nearby ? *nearby : load_scattered(place);
}

std::optional<Value> Lowering::load_by_halves(const Place& place) {
  const Type type = place.element();
  const int64_t stride = place.affine.stride;
  const int capacity = selector_.lanes_of(type);
  if (!selector_.loads_by_halves() || is_narrow(type) || place.scattered || place.storage->per_lane ||
      stride < 2 || live_.mask != no_reg || live_.count != values_.lanes() || live_.count < capacity) {
    return std::nullopt;
  }
  const int block = capacity / 2;
  if (stride < block) {
    const std::optional<int> offset = stride == 2 ? offset_in_block(place, 2) : std::nullopt;
    const Address address = address_of(place, -offset.value_or(0));
    return Value::lanes(type, selector_.load_close_words(address, static_cast<int>(stride), offset));
  }
  const std::optional<int> column = offset_in_block(place, block);
  if (!column) return std::nullopt;
  return values_.by_parts(type, [&](int part) {
    return selector_.load_column(type, address_of(place, part * capacity * stride - *column), stride,
                                 *column);
  });
}

std::optional<Value> Lowering::load_nearby(const Place& place) {
  const Type element = place.element();
  const Type type = loaded(element);
  const int capacity = selector_.lanes_of(type);
  if (place.scattered || !is_nearby(place.affine.stride)) return std::nullopt;
  const auto stride = static_cast<int>(place.affine.stride);
  if (stride != 1 && live_.mask != no_reg) return std::nullopt;
  const LaneSet lower = live_in_part(type, 0);
  if (selector_.can_load_spaced(element, lower, stride))
    return Value::lanes(type, selector_.load_spaced(element, address_of(place), stride));
  if (!selector_.can_move(element, {std::min(capacity, Stretch{stride, lower.count}.cells()), lower.mask})) {
    return std::nullopt;
  }

  Reg result = no_reg;
  return values_.by_parts(type, [&](int part) {
    const LaneSet live = live_in_part(type, part);
    const int origin = part * capacity * stride;
    if (live.count <= 0) return result;
    if (stride == 1) return result = selector_.load(element, address_of(place, origin), live);

    // The last vector is moved back, so that it ends with the last lane's cell.
    const Stretch stretch{stride, live.count};
    const int count = std::min(capacity, stretch.cells());
    for (int done = 0; done < stretch.cells(); done += count) {
      const int first = stretch.lowest() + std::min(done, stretch.cells() - count);
      LaneTable sources{};
      uint32_t lanes = 0;
      stretch.for_each_in(first, count, [&](int lane, int cell) {
        sources[lane] = cell;
        lanes |= 1U << lane;
      });
      const Reg cells = selector_.load(element, address_of(place, origin + first), {count});
      const Reg placed = selector_.permute(type, cells, std::span(sources).first(capacity));
      result = done == 0
                   ? placed
                   : selector_.select({type, true}, selector_.mask_constant(type, lanes), placed, result);
    }
    return result;
  });
}

// Each lane's cell, counted from the affine part of lane 0.
Value Lowering::gather_indices(const Place& place) {
  if (place.scattered && place.affine.stride == 0) return values_.in_lanes(*place.scattered);
  const Value ramp = values_.cast({.stride = place.affine.stride}, Type::I32);
  return place.scattered ? values_.apply(Op::Add, ramp, *place.scattered) : ramp;
}

Address Lowering::gather_address(const Place& place, const Value& indices, int part) {
  Address address = address_of(place);
  if (address.index != no_reg)
    address.base = selector_.offset_pointer(address.base, address.index, address.scale);
  address.index = part == 0 ? indices.lo : selector_.upper_half(indices.lo);
  address.scale = static_cast<uint8_t>(bytes_of(place.element()));
  return address;
}

Value Lowering::load_scattered(const Place& place) {
  const Type type = loaded(place.element());
  const bool narrow = is_narrow(place.element());
  if (narrow && has_i32_offsets(*place.storage) && place.storage->bytes >= 4) return gather_narrow(place);
  if (narrow || (place.scattered && place.scattered->type == Type::I64)) {
    return for_each_cell(place, {}, type,
                         [&](const Place& cell, const Value& /*value*/) { return load_from(cell); });
  }
  const Value indices = gather_indices(place);
  const Reg mask = live_mask().lo;
  return values_.by_parts(type, [&](int part) {
    const Address address = gather_address(place, indices, part);
    return selector_.gather(type, address, values_.mask_part(mask, type, part));
  });
}

// Gathers the four bytes that start with each cell, or near the end of the buffer its last four.
Value Lowering::gather_narrow(const Place& place) {
  const Shape words{Type::I32, true};
  const int size = bytes_of(place.element());
  if (const auto offset =
          place.scattered || place.storage->per_lane ? std::nullopt : offset_in_block(place, 4 / size)) {
    // Neighbouring cells share this gather.
    Address address = gather_address(place, gather_indices(place), 0);
    address.disp -= *offset * size;
    const Reg gathered = selector_.gather(Type::I32, address, live_mask().lo);
    const Reg shifted = selector_.by_constant(Op::UShr, words, gathered, 8 * size * *offset);
    return Value::lanes(Type::I32, selector_.wrap_to(words, place.element(), shifted));
  }
  Value cells = values_.cast(place.affine, Type::I32);
  if (place.scattered) cells = values_.add_scaled(cells, *place.scattered, 1);
  const Reg wanted = selector_.by_constant(Op::Mul, words, values_.in_lanes(cells).lo, size);
  Address address = address_of({place.storage, {}, std::nullopt, place.safety});
  address.index = selector_.by_constant(Op::Min, words, wanted, place.storage->bytes - 4);
  const Reg gathered = selector_.gather(Type::I32, address, live_mask().lo);
  const Reg bits =
      selector_.by_constant(Op::Shl, words, selector_.apply(Op::Sub, words, wanted, address.index), 3);
  const Reg shifted = selector_.apply(Op::UShr, words, gathered, bits);
  return Value::lanes(Type::I32, selector_.wrap_to(words, place.element(), shifted));
}

Value Lowering::for_each_cell(const Place& place, const Value& value, std::optional<Type> result,
                              const std::function<Value(const Place&, const Value&)>& body) {
  const std::array inputs = {place.affine, place.scattered.value_or(Value()), value};
  return for_each_lane(inputs, result, [&](std::span<const Value> lane) {
    const Value cell = values_.add_scaled(lane[0], values_.cast(lane[1], Type::I64), 1);
    return body({place.storage, cell, std::nullopt, place.safety}, lane[2]);
  });
}

void Lowering::lower_store(const Store& store) {
  const Value value = lower(store.value);
  if (accumulate(store, value)) return;
  const Place place = locate(store.buffer, store.indices, true);
  if (store_and_carry(store, place, value)) return;
  // A cell that data chooses never lives in a register.
  if (plan_ == nullptr && store.update == Op::Add && is_integer(value.type) && !is_narrow(place.element()) &&
      std::ranges::any_of(store.indices, [](const Expr& index) { return index->has_load; })) {
    const Reg addend = values_.in_register(value);
    return selector_.add_to_cell(place.element(), address_of(place), addend);
  }
  const bool lanes_collide = plan_ != nullptr && (place.scattered || place.affine.stride == 0);
  if (!lanes_collide || (!store.update && (place.scattered || value.uniform())))
    return update(place, store.update, value);

  const std::optional<Op> combiner = reordering_operator(store, place.element());
  if (!place.uniform() || !combiner) return update_in_turn(place, store.update, value);
  update(place, store.update, values_.reduce(*combiner, only_live(value, identity(*combiner, value.type))));
}

Value Lowering::updated(Op op, const Value& cell, const Value& value) {
  return operate(op, op == Op::Min || op == Op::Max ? std::array{value, cell} : std::array{cell, value});
}

void Lowering::update(const Place& place, std::optional<Op> op, const Value& value) {
  store_to(place, op ? updated(*op, load_from(place), value) : value);
}

void Lowering::update_in_turn(const Place& place, std::optional<Op> op, const Value& value) {
  if (op && place.uniform() && !is_narrow(place.element()) && unrolls_turns()) {
    Value cell = load_from(place);
    for_each_lane({&value, 1}, std::nullopt,
                  [&](std::span<const Value> lane) { return cell = updated(*op, cell, lane[0]); });
    return store_to(place, cell);
  }
  for_each_cell(place, value, std::nullopt, [&](const Place& cell, const Value& scalar) {
    builder_.will_store(place.storage->id);
    update(cell, op, scalar);
    return Value();
  });
}

void Lowering::store_to(const Place& place, const Value& value) {
  const Type element = place.element();
  if (place.uniform()) {
    const Reg scalar = values_.in_register(value);
    return selector_.store(element, address_of(place), scalar);
  }
  Value lanes = values_.in_lanes(value);
  const int parts = values_.parts_of(lanes.type);
  if (is_whole_private_cell(place)) {
    if (live_.mask != place.storage->declared_mask) lanes = only_live(lanes, load_from(place));
    const int capacity = selector_.lanes_of(lanes.type);
    for (int part = 0; part < parts; ++part) {
      selector_.store(element, address_of(place, part * capacity), lanes.part(part), {capacity});
    }
    return;
  }
  if (store_nearby(place, lanes)) return;
  if (!selector_.can_scatter() || is_narrow(element) ||
      (place.scattered && place.scattered->type == Type::I64)) {
    return update_in_turn(place, std::nullopt, lanes);
  }
  const Value indices = gather_indices(place);
  const Reg mask = live_mask().lo;
  for (int part = 0; part < parts; ++part) {
    const Address address = gather_address(place, indices, part);
    selector_.scatter(element, address, lanes.part(part), values_.mask_part(mask, element, part));
  }
}

bool Lowering::store_nearby(const Place& place, const Value& lanes) {
  const Type element = place.element();
  const int capacity = selector_.lanes_of(lanes.type);
  if (place.scattered || !is_nearby(place.affine.stride)) return false;
  const auto stride = static_cast<int>(place.affine.stride);
  if (stride != 1 && live_.mask != no_reg) return false;
  const bool has_gaps = std::abs(stride) > 1;
  if (!selector_.can_move(element,
                          {live_in_part(lanes.type, 0).count, has_gaps ? live_mask().lo : live_.mask}))
    return false;

  for (int part = 0; part * capacity < live_.count; ++part) {
    const LaneSet live = live_in_part(lanes.type, part);
    const int origin = part * capacity * stride;
    if (stride == 1) {
      selector_.store(element, address_of(place, origin), lanes.part(part), live);
      continue;
    }
    const Stretch stretch{stride, live.count};
    for (int done = 0; done < stretch.cells(); done += capacity) {
      const int first = stretch.lowest() + done;
      const int count = std::min(capacity, stretch.cells() - done);
      LaneTable sources{};
      uint32_t cells = 0;
      stretch.for_each_in(first, count, [&](int lane, int cell) {
        sources[cell] = lane;
        cells |= 1U << cell;
      });
      const Reg placed = selector_.permute(lanes.type, lanes.part(part), std::span(sources).first(capacity));
      const Reg mask = has_gaps ? selector_.mask_constant(lanes.type, cells) : no_reg;
      selector_.store(element, address_of(place, origin + first), placed, {count, mask});
    }
  }
  return true;
}

}  // namespace nestsmith::native
