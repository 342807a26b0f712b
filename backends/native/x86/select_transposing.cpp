// Selection of strided loads that build each half of an AVX2 vector from 16-byte loads. Shuffles within a
// half are cheap, where gathers and shuffles across halves are not. Loads of neighbouring cells ask for the
// same instructions, which value numbering then shares: four columns cost one transposition.

#include <nestsmith/backends/native/x86/selector.h>

namespace nestsmith::native {
namespace {

constexpr Shape whole_vector{Type::F32, true};

}  // namespace

Reg Selector::load_halves(const Address& address, int64_t lower, int64_t upper) {
  const auto half = [&](int64_t bytes_further) {
    Address moved = address;
    moved.disp += static_cast<int32_t>(bytes_further);
    return builder_.load(move_lanes(Type::F32, {4}), moved);
  };
  const Reg first = half(lower);
  return join_halves(first, half(upper));
}

Reg Selector::shuffle(Reg a, Reg b, const std::array<int, 4>& words) {
  Inst inst = make(Opcode::ShuffleWords, whole_vector, a, b);
  inst.imm = words[0] | words[1] << 2 | words[2] << 4 | words[3] << 6;
  return builder_.value(inst);
}

Reg Selector::load_close_words(const Address& address, int stride, std::optional<int> offset) {
  const int first = offset.value_or(0);
  // Unless the whole block exists, the second load ends with the last lane's cell.
  const int second = offset ? 4 : 3 * stride - 3;
  const Reg a = load_halves(address, 0, 16 * stride);
  const Reg b = load_halves(address, 4 * second, 4 * (second + 4 * stride));
  return shuffle(a, b, {first, first + stride, first + 2 * stride - second, first + 3 * stride - second});
}

Reg Selector::load_column(Type type, const Address& address, int64_t stride, int column) {
  const int64_t pitch = stride * bytes_of(type);
  const int rows = lanes_of(type) / 2;
  const auto row = [&](int index) { return load_halves(address, index * pitch, (index + rows) * pitch); };
  // The pair of words that holds the column, from each of two rows.
  const int pair = rows == 2 ? 2 * column : column / 2 * 2;
  const auto pairs_from = [&](int index) {
    const Reg upper_row = row(index);
    return shuffle(upper_row, row(index + 1), {pair, pair + 1, pair, pair + 1});
  };
  const Reg top = pairs_from(0);
  if (rows == 2) return top;
  const int word = column % 2;
  return shuffle(top, pairs_from(2), {word, word + 2, word, word + 2});
}

}  // namespace nestsmith::native
