// Selection of operations on whole vectors of 8- or 16-bit lanes.

#include <nestsmith/backends/native/x86/selector.h>

#include <bit>

namespace nestsmith::native {
namespace {

constexpr Shape any_lanes{Type::I32, true};
constexpr uint8_t cleared_byte = 0x80;

using ByteOrder = std::array<uint8_t, sizeof(LaneTable)>;

}  // namespace

Reg Selector::splat_packed(int lane_bytes, Reg scalar) {
  const int64_t low_bits = lane_bytes == 1 ? 0xff : 0xffff;
  const int64_t spread = lane_bytes == 1 ? 0x01010101 : 0x00010001;
  if (const std::optional<int64_t> value = constant_in(scalar))
    return integer(any_lanes, static_cast<int32_t>((*value & low_bits) * spread));
  const Shape word{Type::I32};
  return splat(Type::I32,
               by_constant(Op::Mul, word, by_constant(Op::BitAnd, word, scalar, low_bits), spread));
}

Reg Selector::on_packed(Op op, int lane_bytes, bool is_signed, Reg a, Reg b) {
  using enum Opcode;
  const auto sized = [&](Opcode on_bytes, Opcode on_words, bool commutes = true) {
    return emit(lane_bytes == 1 ? on_bytes : on_words, any_lanes, a, b,
                {.reads_memory = true, .commutes = commutes});
  };
  switch (op) {
    case Op::Add: return sized(vpaddb, vpaddw);
    case Op::Sub: return sized(vpsubb, vpsubw, false);
    case Op::Mul: return sized(vpmullw, vpmullw);
    case Op::Min: return is_signed ? sized(vpminsb, vpminsw) : sized(vpminub, vpminuw);
    case Op::Max: return is_signed ? sized(vpmaxsb, vpmaxsw) : sized(vpmaxub, vpmaxuw);
    case Op::Abs: return sized(vpabsb, vpabsw, false);
    default: return on_integer_lanes(op, any_lanes, a, b);
  }
}

Reg Selector::shift_packed(Op op, Reg a, int64_t bits) {
  const Opcode opcode = op == Op::Shl ? Opcode::vpsllw : op == Op::Shr ? Opcode::vpsraw : Opcode::vpsrlw;
  return bits == 0 ? a : emit_immediate(opcode, any_lanes, a, bits);
}

Reg Selector::multiply_high_packed(Reg a, Reg b) { return emit(Opcode::vpmulhuw, any_lanes, a, b); }

Reg Selector::load_packed(Type element, int lane_bytes, const Address& address) {
  const Reg cells = builder_.load(move_lanes(element, {vector_bytes() / lane_bytes}), address);
  if (bytes_of(element) == lane_bytes) return cells;
  Inst widening = make(element == Type::I8 ? Opcode::vpmovsxbw : Opcode::vpmovzxbw, any_lanes, cells);
  widening.bytes /= 2;
  widening.traits.reads_memory = true;
  return builder_.value(widening);
}

void Selector::store_packed(Type element, int lane_bytes, const Address& address, Reg value) {
  if (bytes_of(element) < lane_bytes) {
    // Packs each 16 bytes on their own, then brings the results together.
    ByteOrder order{};
    LaneTable words{};
    for (size_t byte = 0; byte < order.size(); ++byte) order[byte] = static_cast<uint8_t>(2 * (byte % 8));
    for (int word = 0; word < 8; ++word) words[word] = word / 2 * 4 + word % 2;
    const Reg parts = emit(Opcode::vpshufb, any_lanes, value, table(std::bit_cast<LaneTable>(order)));
    value = wide_ ? permute(Type::I32, parts, std::span(words).first(8))
                  : emit_immediate(Opcode::vpermq, any_lanes, parts, 0b1000);
  }
  Inst inst = move_lanes(element, {vector_bytes() / lane_bytes});
  inst.uses[0] = value;
  builder_.store(inst, address);
}

Reg Selector::load_bytes_twice(const Address& address) {
  const Reg cells = load(Type::U8, address, {8});
  return apply(Op::BitOr, any_lanes, cells, by_constant(Op::Shl, any_lanes, cells, 16));
}

// Each half of the vector shuffles its eight cells out of one or two loads. The last load is moved back, so
// that it ends with the last cell that is known to exist.
Reg Selector::load_spaced_bytes(const Address& address, int stride, std::optional<int> offset) {
  const int first = offset.value_or(0);
  const int existing = offset ? 16 * stride : 15 * stride + 1;
  Reg result = no_reg;
  for (int done = 0; done < 8 * stride; done += 16) {
    const std::array starts = {done, std::min(8 * stride + done, existing - 16)};
    ByteOrder order{};
    order.fill(cleared_byte);
    for (int lane = 0; lane < 16; ++lane) {
      const int byte = first + lane * stride - starts[lane / 8];
      if (byte >= 0 && byte < 16) order[2 * lane] = static_cast<uint8_t>(byte);
    }
    const Reg placed = emit(Opcode::vpshufb, any_lanes, load_halves(address, starts[0], starts[1]),
                            table(std::bit_cast<LaneTable>(order)));
    result = done == 0 ? placed : apply(Op::BitOr, any_lanes, result, placed);
  }
  return result;
}

}  // namespace nestsmith::native
