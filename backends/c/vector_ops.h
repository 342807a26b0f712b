#pragma once
// Vectors in the dialect of GCC and Clang. The type of such a Text is that of one lane. Integer lanes are
// declared unsigned, so that they wrap, and all but U8 are read as signed. A mask has all bits set in its
// true lanes.

#include <nestsmith/backends/c/text.h>

namespace nestsmith::c {

// Where the lanes' cells are: at `array[first + lane * stride]`, or else at `array[first + offsets[lane]]`.
struct LaneCells {
  std::string array;
  Type type = Type::F32;
  Text first;
  Text stride;
  std::optional<Text> offsets;
  bool first_is_live = false;  // whatever the mask
  // Where the cell is in a run that fills 16 bytes, if that run exists in every lane.
  std::optional<int> column;

  [[nodiscard]] bool has_stride(int64_t cells) const {
    return !offsets && stride.range == Interval{cells, cells};
  }
};

class VectorOps {
 public:
  VectorOps(Prelude& prelude, int lanes) : prelude_(&prelude), lanes_(lanes) {}

  [[nodiscard]] int lanes() const { return lanes_; }
  void set_lanes(int lanes) { lanes_ = lanes; }
  // Has anything been asked for that does not fit a register? Compilers make poor code of that.
  [[nodiscard]] bool too_wide() const { return too_wide_; }
  std::string type_name(Type lane);

  Text splat(const Text& scalar, Type lane);
  // 0, stride, 2 * stride, ...
  Text ramp(int64_t stride, Type lane);
  // What the language means by each, for operands of one type. A comparison gives a mask.
  Text apply(Op op, const std::vector<Text>& args);
  Text convert(const Text& value, Type lane);
  Text select(const Text& mask, const Text& yes, const Text& no);
  // These two take lanes that cannot be negative as unsigned.
  Text shift_right(const Text& value, int64_t count, bool may_be_negative);
  // Rounds down. The divisor is positive, and fits a lane.
  Text divide(const Text& value, int64_t divisor, bool may_be_negative);
  // The value as a narrow cell would give it back.
  Text truncate(const Text& value, Type cell);

  std::string any(const Text& mask);
  // The lowest true lane, of which there must be one.
  std::string first(const Text& mask);
  // One lane, as a scalar of that type.
  static Text lane_of(const Text& value, const std::string& lane, Type type);

  // With a mask, which must have a true lane, only those lanes' cells need exist.
  Text load(const LaneCells& cells, Type lane, const std::optional<Text>& mask);
  // Each of the consecutive cells serves two lanes.
  Text load_twice(const LaneCells& cells, Type lane);
  // The cells are consecutive. Gives a statement.
  std::string store(const LaneCells& cells, const Text& value, const std::optional<Text>& mask);

 private:
  struct Helper {
    std::string name;  // to which the lanes' type and number are added
    Type lane;
    std::string parameters, body;
    std::string result = "$vector";
  };

  // Defines it, with each $word replaced as `expanded` says, and gives a call.
  Text call(const Helper& helper, const std::vector<Text>& args);
  std::string expanded(std::string text, Type lane);
  std::string cells_type(Type cell, int count);
  [[nodiscard]] int bytes_of_vector(Type lane) const { return lanes_ * bytes_of(lane); }
  [[nodiscard]] bool has_intrinsics(Type lane) const { return bytes_of_vector(lane) >= 16; }
  // `pattern` for each lane, with its number in place of {0}, as a vector.
  [[nodiscard]] std::string listed(std::string_view pattern) const;

  Text operation(Op op, const std::vector<Text>& args, std::string body);
  Text by_intrinsic(Op op, const std::vector<Text>& args, std::string_view name);
  Text lane_by_lane(Op op, const std::vector<Text>& args);
  Text by_library(Op op, const std::vector<Text>& args);
  Text on_floats(Op op, const std::vector<Text>& args);
  Text on_integers(Op op, const std::vector<Text>& args);
  Text saturate(const Text& value, Type lane);

  Text load_all(const LaneCells& cells, Type lane);
  std::optional<Text> load_spread(const LaneCells& cells, Type lane);
  Text load_column(const LaneCells& cells);
  Text load_shuffled(const LaneCells& cells, Type lane);
  [[nodiscard]] bool has_masked_moves(const LaneCells& cells, Type lane) const;

  Prelude* prelude_;
  int lanes_;
  bool too_wide_ = false;
};

// The integer type of that size.
Type mask_lane(Type lane);

}  // namespace nestsmith::c
