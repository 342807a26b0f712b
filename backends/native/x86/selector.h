#pragma once
// Instruction selection: the language's operations on one register each, as x86-64 instructions.
// Its interface says nothing of the instruction set, but for the size of a vector and what memory access can
// do.

#include <nestsmith/backends/native/mir/builder.h>
#include <nestsmith/backends/native/x86/opcodes.h>
#include <nestsmith/backends/native/x86/target.h>
#include <nestsmith/ir/arithmetic.h>

namespace nestsmith::native {

// A scalar bool is 0 or 1. A vector of bools is a mask, which fits the lanes that were compared to make it.
struct Shape {
  Type type;
  bool vector = false;

  [[nodiscard]] Shape as(Type other) const { return {other, vector}; }
  [[nodiscard]] int lane_bytes() const { return type == Type::Bool ? 4 : bytes_of(type); }
  [[nodiscard]] int bits() const { return 8 * lane_bytes(); }
};

// The lanes of one register that an access touches: the first `count`, or those of them in `mask` if there is
// one.
struct LaneSet {
  int count;
  Reg mask = no_reg;
};

class Selector {
 public:
  Selector(Builder& builder, Isa isa, bool reduces_division)
      : builder_(builder), isa_(isa), wide_(isa == Isa::Avx512), reduces_division_(reduces_division) {}

  [[nodiscard]] int vector_bytes() const { return vector_bytes_of(isa_); }
  // Narrow types count as i32.
  [[nodiscard]] int lanes_of(Type type) const { return vector_bytes() / (bytes_of(type) == 8 ? 8 : 4); }

  Reg constant(Shape shape, Scalar value);
  Reg integer(Shape shape, int64_t value) { return constant(shape, Scalar::of(value)); }
  // Lane i is first + i * step.
  Reg ramp(Type type, int64_t first, int64_t step);
  Reg mask_constant(Type lanes, uint32_t bits);
  Reg argument_pointer(int32_t workspace_offset);
  // The value of a constant, or of every lane of one.
  [[nodiscard]] std::optional<int64_t> constant_in(Reg reg) const;

  // Any operator but a comparison, a cast, and those that evaluate only some operands.
  Reg apply(Op op, Shape shape, Reg a, Reg b = no_reg, Reg c = no_reg);
  Reg by_constant(Op op, Shape shape, Reg a, int64_t b) { return apply(op, shape, a, integer(shape, b)); }
  // Div or Mod of integers, which is quicker if `a` is known not to be negative.
  // Vectors of i64 can be divided only by constants.
  Reg divide(Op op, Shape shape, Reg a, Reg b, bool non_negative);
  // On scalars, for a >= 0 and b > 0. It may trap on others, so it stays where it is.
  Reg divide_naturals(Op op, Shape shape, Reg a, Reg b);
  Reg compare(Op op, Shape shape, Reg a, Reg b);
  Reg select(Shape shape, Reg condition, Reg yes, Reg no);
  // Between numbers. Where their sizes differ, the smaller are in the lower half of a vector.
  Reg convert(Shape from, Type to, Reg value);
  // Wraps an i32 as a store to `narrow` and a load would.
  Reg wrap_to(Shape shape, Type narrow, Reg value);
  // base + index * factor, on i64 scalars. No base means the workspace.
  Reg offset_pointer(Reg base, Reg index, int64_t factor);
  [[nodiscard]] static bool is_index_scale(int64_t factor) {
    return factor == 1 || factor == 2 || factor == 4 || factor == 8;
  }

  Reg splat(Type type, Reg scalar);
  Reg first_lane(Type type, Reg vector);
  // Lane i of the result is lane sources[i].
  Reg permute(Type type, Reg vector, std::span<const int> sources);
  // On vectors of 32-bit lanes.
  Reg upper_half(Reg vector);
  Reg join_halves(Reg lower, Reg upper);
  // Between one mask for 32-bit lanes and two for 64-bit ones. There may be no upper one.
  Reg split_mask(Reg mask, int half);
  Reg join_masks(Reg lower, Reg upper);
  // Of a mask for 32-bit lanes, as an i32.
  Reg mask_bits(Reg mask);
  Reg lowest_bit(Reg bits);
  Reg without_lowest_bit(Reg bits);

  // `element` is the type in memory.
  Reg load(Type element, const Address& address);
  void store(Type element, const Address& address, Reg value);
  // An i32 cell, as an i64.
  Reg load_widened(const Address& address);
  void add_to_cell(Type element, const Address& address, Reg value);
  [[nodiscard]] bool can_move(Type element, LaneSet lanes) const;
  Reg load(Type element, const Address& address, LaneSet lanes);
  void store(Type element, const Address& address, Reg value, LaneSet lanes);
  // Narrow cells that are `stride` apart, if there is a better way than to widen all those in between.
  [[nodiscard]] bool can_load_spaced(Type element, LaneSet lanes, int stride) const;
  Reg load_spaced(Type element, Address address, int stride);
  // If so, whole vectors can be loaded by the two that follow, and by load_spaced_bytes(). An `offset` says
  // that each lane's cell lies that far into a block of `stride` cells, which all exist, and that the address
  // is that of the first block.
  [[nodiscard]] bool loads_by_halves() const { return !wide_; }
  // Cells of four bytes, two or three apart. Only for two may there be an offset.
  Reg load_close_words(const Address& address, int stride, std::optional<int> offset);
  // One cell from the 16 bytes at the start of each row.
  Reg load_column(Type type, const Address& address, int64_t stride, int column);
  // The index of the address is a vector of i32. Narrow types have neither.
  Reg gather(Type type, const Address& address, Reg mask);
  [[nodiscard]] bool masks_stores_slowly() const { return !wide_; }
  [[nodiscard]] bool can_scatter() const { return wide_; }
  void scatter(Type type, const Address& address, Reg value, Reg mask);

  // On whole vectors of lanes of one or two bytes. Products and shifts need two.
  Reg splat_packed(int lane_bytes, Reg scalar);
  Reg on_packed(Op op, int lane_bytes, bool is_signed, Reg a, Reg b);
  Reg shift_packed(Op op, Reg a, int64_t bits);
  Reg multiply_high_packed(Reg a, Reg b);
  Reg load_packed(Type element, int lane_bytes, const Address& address);
  void store_packed(Type element, int lane_bytes, const Address& address, Reg value);
  // Cells of u8, into lanes of two bytes.
  Reg load_bytes_twice(const Address& address);
  Reg load_spaced_bytes(const Address& address, int stride, std::optional<int> offset);

  // For Builder: instructions that branch or stop the run if integers compare so, or if a bool has that
  // value.
  [[nodiscard]] Inst test(Kind kind, Cond cond, Type type, Reg a, Reg b) const;
  [[nodiscard]] Inst branch_if(Reg condition, bool value) const;
  void call(uint32_t function);
  // Runs a threaded loop. Each buffer that it uses must first be lent to it.
  void lend(uint32_t buffer);
  void launch(uint32_t loop);

 private:
  [[nodiscard]] RegType reg_type(Shape shape) const;
  [[nodiscard]] Inst make(Opcode opcode, Shape shape, Reg a = no_reg, Reg b = no_reg, Reg c = no_reg) const;
  [[nodiscard]] const Inst* defined_by(Reg reg, Opcode opcode) const;
  Reg emit(Opcode opcode, Shape shape, Reg a, Reg b = no_reg, Traits traits = {});
  Reg emit_immediate(Opcode opcode, Shape shape, Reg a, int64_t imm);
  Reg emit_constant(Opcode opcode, Shape shape, int64_t imm);
  Reg table(const LaneTable& lanes);
  void use_immediate(Inst& inst) const;

  Reg on_general_registers(Op op, Shape shape, Reg a, Reg b);
  Reg on_floats(Op op, Shape shape, Reg a, Reg b, Reg c);
  Reg on_integer_lanes(Op op, Shape shape, Reg a, Reg b);
  Reg on_masks(Op op, Reg a, Reg b);
  Reg shift_lanes(Op op, Shape shape, Reg a, Reg count);
  Reg multiply_long_lanes(Reg a, Reg b);
  Reg compare_integer_lanes(Op op, Shape shape, Reg a, Reg b);
  Reg blend(Shape shape, Reg mask, Reg yes, Reg no);

  Reg multiply_high(Shape shape, Reg a, uint64_t b);
  Reg quotient_by_magnitude(Shape shape, Reg a, uint64_t divisor, bool non_negative);
  Reg divide_truncating(Op op, Shape shape, Reg a, Reg b);
  Reg divide_scalars(Op op, Shape shape, Reg a, Reg b);
  Reg quotient_of_lanes(Reg a, Reg b);

  Reg conversion(Opcode opcode, Shape from, Type to, Reg value);
  Reg saturate(Shape from, Type to, Reg value);
  Reg truncate_float(Shape from, Type to, Reg value);
  Reg integer_to_float(Shape from, Type to, Reg value);
  Reg long_lanes_to_float(Type to, Reg value);
  Reg double_lanes_to_long(Reg value);

  Inst move_lanes(Type element, LaneSet lanes);
  // 16 bytes from each of two offsets.
  Reg load_halves(const Address& address, int64_t lower, int64_t upper);
  Reg shuffle(Reg a, Reg b, const std::array<int, 4>& words);

  Builder& builder_;
  Isa isa_;
  bool wide_;              // AVX-512
  bool reduces_division_;  // by a constant, to shifts and multiplications
};

}  // namespace nestsmith::native
