// Selection of loads, stores, and moves between lanes.

#include <nestsmith/backends/native/x86/selector.h>

namespace nestsmith::native {
namespace {

constexpr Shape word_lanes{Type::I32, true};

bool is_register_size(int bytes) { return bytes >= 4 && std::has_single_bit(static_cast<unsigned>(bytes)); }

Opcode extension_of(Type narrow) {
  constexpr std::array opcodes = {Opcode::vpmovsxbd, Opcode::vpmovzxbd, Opcode::vpmovsxwd, Opcode::vpmovzxwd};
  return opcodes[static_cast<size_t>(narrow) - static_cast<size_t>(Type::I8)];
}

}  // namespace

Reg Selector::splat(Type type, Reg scalar) {
  const Shape shape{type, true};
  if (const std::optional<int64_t> value = constant_in(scalar)) return constant(shape, Scalar::of(*value));
  if (type == Type::Bool) {
    const Reg zero = integer(word_lanes, 0);
    return compare(Op::Gt, word_lanes, splat(Type::I32, scalar), zero);
  }
  Inst inst = make(Opcode::Splat, shape, scalar);
  inst.bytes = inst.lane_bytes;
  inst.traits = {.reads_memory = true, .splats = true};
  return builder_.value(inst);
}

Reg Selector::first_lane(Type type, Reg vector) { return emit(Opcode::FirstLane, {type}, vector); }

Reg Selector::permute(Type type, Reg vector, std::span<const int> sources) {
  const int words = lanes_of(Type::I32) / lanes_of(type);
  LaneTable indices{};
  for (int word = 0; word < std::ssize(sources) * words; ++word) {
    indices[word] = sources[word / words] * words + word % words;
  }
  return emit(Opcode::vpermps, word_lanes, table(indices), vector, {.reads_memory = true});
}

Reg Selector::upper_half(Reg vector) {
  if (constant_in(vector)) return vector;
  const Inst* joined = defined_by(vector, Opcode::JoinHalves);
  return joined != nullptr ? joined->uses[1] : emit(Opcode::UpperHalf, word_lanes, vector);
}

Reg Selector::join_halves(Reg lower, Reg upper) {
  Inst inst = make(Opcode::JoinHalves, word_lanes, lower, upper);
  inst.bytes /= 2;
  inst.traits.reads_memory = true;
  return builder_.value(inst);
}

Reg Selector::split_mask(Reg mask, int half) {
  if (wide_) {
    if (const Inst* joined = defined_by(mask, Opcode::kunpckbw)) return joined->uses[1 - half];
    return half == 0 ? mask : emit(Opcode::UpperMask, {Type::Bool, true}, mask);
  }
  return convert(word_lanes, Type::I64, half == 0 ? mask : upper_half(mask));
}

Reg Selector::join_masks(Reg lower, Reg upper) {
  if (wide_) return upper == no_reg ? lower : emit(Opcode::kunpckbw, {Type::Bool, true}, upper, lower);
  const Reg narrowed = convert({Type::I64, true}, Type::I32, lower);
  return upper == no_reg ? narrowed : join_halves(narrowed, convert({Type::I64, true}, Type::I32, upper));
}

Reg Selector::mask_bits(Reg mask) { return emit(Opcode::MaskToBits, {Type::I32}, mask); }

Reg Selector::load(Type element, const Address& address) {
  Inst inst = make(Opcode::Move, {element});
  inst.traits.moves_cell = !is_narrow(element);
  if (is_narrow(element)) {
    inst.opcode =
        code_of(element == Type::I8 || element == Type::I16 ? Opcode::LoadSigned : Opcode::LoadUnsigned);
  }
  return builder_.load(inst, address);
}

void Selector::store(Type element, const Address& address, Reg value) {
  Inst inst = make(Opcode::Move, {element}, value);
  inst.traits.moves_cell = !is_narrow(element);
  builder_.store(inst, address);
}

Reg Selector::load_widened(const Address& address) {
  return builder_.load(make(Opcode::LoadSigned, {Type::I32}), address);
}

void Selector::add_to_cell(Type element, const Address& address, Reg value) {
  Inst inst = make(Opcode::AddToCell, {element}, constant_in(value) == 1 ? no_reg : value);
  builder_.store(inst, address);
}

bool Selector::can_move(Type element, LaneSet lanes) const {
  return wide_ || !is_narrow(element) ||
         (lanes.mask == no_reg && is_register_size(lanes.count * bytes_of(element)));
}

Inst Selector::move_lanes(Type element, LaneSet lanes) {
  Inst inst = make(Opcode::Move, {element, true});
  inst.bytes = static_cast<uint8_t>(lanes.count * bytes_of(element));
  inst.traits.moves_cell = true;
  if (lanes.mask != no_reg || !is_register_size(inst.bytes)) {
    inst.opcode = code_of(Opcode::MaskedMove);
    inst.uses[mask_operand] =
        lanes.mask != no_reg ? lanes.mask : mask_constant(element, (1U << lanes.count) - 1);
  }
  return inst;
}

Reg Selector::load(Type element, const Address& address, LaneSet lanes) {
  const Reg cells = builder_.load(move_lanes(element, lanes), address);
  return is_narrow(element) ? conversion(extension_of(element), {element, true}, Type::I32, cells) : cells;
}

void Selector::store(Type element, const Address& address, Reg value, LaneSet lanes) {
  const int bytes = bytes_of(element);
  if (is_narrow(element) && wide_) {
    value = emit(Opcode::Truncate, {element, true}, value);
  } else if (is_narrow(element)) {
    // Packs each half of the vector on its own, then brings the two together.
    std::array<uint8_t, sizeof(LaneTable)> order{};
    for (int i = 0; i < 4 * bytes; ++i)
      order[i] = order[16 + i] = static_cast<uint8_t>(i / bytes * 4 + i % bytes);
    const Reg halves = emit(Opcode::vpshufb, word_lanes, value, table(std::bit_cast<LaneTable>(order)));
    value = permute(Type::I32, halves, bytes == 1 ? std::array{0, 4, 0, 0} : std::array{0, 1, 4, 5});
  }
  Inst inst = move_lanes(element, lanes);
  inst.uses[0] = value;
  builder_.store(inst, address);
}

bool Selector::can_load_spaced(Type element, LaneSet lanes, int stride) const {
  return !wide_ && is_narrow(element) && lanes.mask == no_reg && lanes.count == 8 && stride > 1 &&
         (3 * stride + 1) * bytes_of(element) <= 16;
}

// Each half of a vector gets the bytes around its four cells, and shuffles them into place. The second load
// ends with the last cell.
Reg Selector::load_spaced(Type element, Address address, int stride) {
  const int size = bytes_of(element);
  const auto cells = static_cast<int>(std::bit_ceil(3U * stride + 1));
  const int second = 7 * stride + 1 - cells;
  const Reg lower = builder_.load(move_lanes(element, {cells}), address);
  address.disp += second * size;
  const Reg both = join_halves(lower, builder_.load(move_lanes(element, {cells}), address));

  // A signed cell goes to the top of its lane, and is shifted down.
  const int spare = element == Type::I8 || element == Type::I16 ? 4 - size : 0;
  std::array<uint8_t, sizeof(LaneTable)> order{};
  constexpr uint8_t zero = 0x80;
  order.fill(zero);
  for (int byte = 0; byte < 8 * size; ++byte) {
    const int lane = byte / size;
    const int cell = lane * stride - (lane < 4 ? 0 : second);
    order[4 * lane + spare + byte % size] = static_cast<uint8_t>(cell * size + byte % size);
  }
  const Reg placed = emit(Opcode::vpshufb, word_lanes, both, table(std::bit_cast<LaneTable>(order)));
  return spare == 0 ? placed : by_constant(Op::Shr, word_lanes, placed, 8 * spare);
}

Reg Selector::gather(Type type, const Address& address, Reg mask) {
  Inst inst = make(Opcode::Gather, {type, true}, no_reg, no_reg, mask);
  inst.clobbers = ClobbersGatherRegs;
  return builder_.load(inst, address);
}

void Selector::scatter(Type type, const Address& address, Reg value, Reg mask) {
  Inst inst = make(Opcode::Gather, {type, true}, value, no_reg, mask);
  inst.clobbers = ClobbersGatherRegs;
  builder_.store(inst, address);
}

}  // namespace nestsmith::native
