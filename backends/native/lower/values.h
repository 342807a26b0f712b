#pragma once
// The language's values in registers, and arithmetic on them. In a vector loop a value stands for all the
// lanes of a group, which are at most as many as one vector holds of 32-bit numbers. Lanes that are not live
// hold anything.

#include <nestsmith/backends/native/x86/selector.h>

namespace nestsmith::native {

enum class Form : uint8_t {
  Scalar,       // the same in every lane, in `lo`
  Affine,       // an i64 that is not yet computed: terms + constant + stride * lane
  Lanes,        // in `lo`, and also in `hi` if one vector cannot hold them; a mask fits 32-bit lanes
  NarrowLanes,  // i64 lanes that fit in i32, and are kept so
};

struct Value {
  Type type = Type::I64;
  Form form = Form::Affine;
  uint16_t term_count = 0;
  uint32_t first_term = 0;
  Reg lo = no_reg;
  Reg hi = no_reg;
  int64_t constant = 0;
  int64_t stride = 0;

  static Value integer(int64_t value) { return {.constant = value}; }
  static Value scalar(Type type, Reg reg) { return {.type = type, .form = Form::Scalar, .lo = reg}; }
  static Value lanes(Type type, Reg lo, Reg hi = no_reg) {
    return {.type = type, .form = Form::Lanes, .lo = lo, .hi = hi};
  }

  [[nodiscard]] bool in_vectors() const { return form >= Form::Lanes; }
  [[nodiscard]] bool uniform() const { return !in_vectors() && stride == 0; }
  [[nodiscard]] bool is_integer_constant() const {
    return form == Form::Affine && term_count == 0 && stride == 0;
  }
  [[nodiscard]] Reg part(int index) const { return index == 0 ? lo : hi; }
  // Of an affine value.
  [[nodiscard]] Value with_stride(int64_t step) const {
    Value result = *this;
    result.stride = step;
    return result;
  }
};

struct ScaledReg {
  Reg reg;
  int64_t factor;
};

constexpr int64_t wrapping_sum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
constexpr int64_t wrapping_product(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

class Values {
 public:
  Values(Builder& builder, Selector& selector) : builder_(builder), selector_(selector) {
    terms_.reserve(256);
  }

  // The lanes in a group; 1 outside vector loops.
  [[nodiscard]] int lanes() const { return lanes_; }
  void set_lanes(int lanes) { lanes_ = lanes; }
  // The vectors that a value of this type takes.
  [[nodiscard]] int parts_of(Type type) const { return lanes_ > selector_.lanes_of(type) ? 2 : 1; }

  Value constant(Type type, Scalar value);
  // Of an affine value, from the outermost loop to the innermost. Valid until the next sum.
  [[nodiscard]] std::span<const ScaledReg> terms_of(const Value& value) const {
    return std::span(terms_).subspan(value.first_term, value.term_count);
  }

  // Lanes whose vectors are make(0) and, if there are two, make(1).
  template <class Make>
  Value by_parts(Type type, const Make& make) {
    const Reg lo = make(0);
    return Value::lanes(type, lo, parts_of(type) > 1 ? make(1) : no_reg);
  }

  // A uniform value.
  Reg in_register(const Value& value);
  // In the form Lanes.
  Value in_lanes(const Value& value);
  // The part of a mask that goes with a part of a value of that type.
  Reg mask_part(Reg mask, Type type, int part) {
    return bytes_of(type) == 8 ? selector_.split_mask(mask, part) : mask;
  }

  // sum + addend * factor, on integers. It stays affine if both are.
  Value add_scaled(const Value& sum, const Value& addend, int64_t factor);
  // Any operator that evaluates all its operands, but a cast. Lanes of i64 can be divided only by a constant.
  Value apply(Op op, std::span<const Value> operands, bool non_negative = false);
  Value apply(Op op, const Value& a, const Value& b) { return apply(op, std::array{a, b}); }
  Value select(const Value& condition, const Value& yes, const Value& no);
  Value cast(const Value& value, Type to);
  // Combines all the lanes of an integer, in any order.
  Value reduce(Op op, const Value& value);

  Value variable_from(const Value& value, bool vector);
  void assign(const Value& variable, const Value& value);
  Value read(const Value& variable);

 private:
  Value as_affine(const Value& value);
  Value affine_sum(const Value& sum, const Value& addend, int64_t factor);
  Value affine_lanes(const Value& value, Type type);
  std::optional<Value> apply_affine(Op op, std::span<const Value> operands);
  Reg apply_to_regs(Op op, Shape shape, const std::array<Reg, 3>& regs, bool non_negative);

  Builder& builder_;
  Selector& selector_;
  int lanes_ = 1;
  std::vector<ScaledReg> terms_;
};

}  // namespace nestsmith::native
