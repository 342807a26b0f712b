#pragma once
// Hands out registers, and places instructions. One that cannot fault, and whose operands stay as they are,
// is emitted once, in the outermost block that has those operands.

#include <nestsmith/ir/run/bytecode.h>

#include <memory_resource>
#include <unordered_map>

namespace nestsmith::bytecode {

struct Operand {
  // The level of a value that lasts only to the end of its statement.
  static constexpr uint32_t transient = ~uint32_t{0};
  static constexpr float any_magnitude = 0x1p63F;

  Register reg;
  uint32_t level = 0;               // the depth of the block that computes it
  float magnitude = any_magnitude;  // roughly bounds an integer's absolute value
  bool structural = true;           // made of constants, sizes and loop variables alone
  std::optional<int32_t>
      spacing;  // of a varying value: what each lane adds to the one before, if that is fixed

  [[nodiscard]] std::optional<int32_t> lane_step() const { return reg.varying != 0 ? spacing : 0; }
};

class Emitter {
 public:
  Emitter() { open_block(); }

  void open_block() { blocks_.emplace_back().reserve(16); }
  Code close_block();
  void emit(const Instruction& instruction) { blocks_.back().push_back(instruction); }
  void emit(const Code& code) { blocks_.back().insert(blocks_.back().end(), code.begin(), code.end()); }

  // Emits an instruction that cannot fault, with up to three operands.
  Operand compute(Instruction instruction, std::initializer_list<Operand> operands);
  Operand constant(Type type, Scalar value);
  // Emits an instruction just here, with a transient result.
  Operand produce(Instruction instruction);

  // A register of its own, which is set in the innermost block.
  Operand fresh(bool varying);
  Operand scratch(bool varying);
  // Makes the value last to the end of the innermost block.
  Operand keep(Operand value);
  void begin_statement() { scratch_used_ = {}; }
  // From here on, varying registers have that many lanes, and no earlier scratch register is used again.
  void begin_region(int lanes);

  [[nodiscard]] int lanes() const { return lanes_; }
  [[nodiscard]] uint32_t slots() const { return slots_; }
  [[nodiscard]] uint32_t block_length() const { return static_cast<uint32_t>(blocks_.back().size()); }

 private:
  struct Hash {
    size_t operator()(const Instruction& instruction) const noexcept;
  };

  [[nodiscard]] uint32_t level() const { return static_cast<uint32_t>(blocks_.size() - 1); }

  std::vector<Code> blocks_;
  std::pmr::monotonic_buffer_resource arena_{8192};
  std::pmr::unordered_map<Instruction, Register, Hash> computed_{97, &arena_};
  // Indexed by whether the registers are varying.
  std::array<std::vector<Register>, 2> scratch_;
  std::array<size_t, 2> scratch_used_{};
  uint32_t slots_ = 0;
  int lanes_ = 0;
};

}  // namespace nestsmith::bytecode
