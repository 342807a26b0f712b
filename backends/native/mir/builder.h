#pragma once
// Builds a machine function.

#include <nestsmith/backends/native/mir/mir.h>

#include <functional>
#include <utility>

namespace nestsmith::native {

// Where an access is known to lie inside its buffer.
enum class Safety : uint8_t { AfterCheck, WhenReached, Anywhere };

struct Address {
  uint32_t buffer = volatile_buffer;
  Reg base = no_reg;
  Reg index = no_reg;
  uint8_t scale = 1;
  int32_t disp = 0;
  Safety safety = Safety::AfterCheck;
};

struct Reuse {
  bool shares = false;  // an equal value that is still at hand serves again
  bool hoists = false;  // a new value goes in the outermost loop that has its operands
};

class Builder {
 public:
  explicit Builder(Reuse reuse);

  // Gives the previous setting. Constants are always shared and hoisted.
  Reuse set_reuse(Reuse reuse) { return std::exchange(reuse_, reuse); }
  void next_statement() { ++statement_; }

  // A Constant or Pure instruction.
  Reg value(Inst inst);
  Reg load(Inst inst, const Address& address);
  void store(Inst inst, const Address& address);
  void check(const Inst& inst);
  void effect(const Inst& inst) { append(inst, depth()); }
  // The result of a call, which `make` emits unless sharing is on and an equal call's is at hand.
  Reg shared_call(uint32_t function, const std::array<Reg, max_operands>& operands,
                  const std::function<Reg()>& make);
  // The value is computed even if nothing uses it.
  void keep(Reg value) { kept_.push_back(value); }
  // The index of a table with these lanes.
  int64_t table(const LaneTable& lanes);

  // A variable may be an operand once it has stopped changing; until then, read() it.
  Reg variable(RegType type);
  Reg variable_from(Reg value);
  void assign(Reg variable, Reg value);
  Reg read(Reg variable);

  uint32_t new_buffer(int64_t bytes);
  // Each loop must say, as it opens, which buffers it stores to.
  void will_store(uint32_t buffer);

  // The code up to the matching open_else() or close_if() is skipped if `skip` branches.
  void open_if(const Inst& skip, float probability);
  void open_else();
  void close_if();

  // Of the arm or the loop that has just been opened.
  void explain(BlockCause::Kind kind, const void* node, int lanes = 1) {
    function_.blocks.back().cause = {kind, static_cast<uint8_t>(lanes), node};
  }

  void open_loop(float trips);
  // A variable of the innermost loop that starts as `initial`, and changes only just before close_loop().
  Reg counter(Reg initial);
  void close_loop(const Inst& repeat);

  [[nodiscard]] uint32_t depth() const { return static_cast<uint32_t>(open_loops_.size()); }
  // How often the current block is expected to run.
  [[nodiscard]] float frequency() const { return function_.blocks.back().frequency; }
  // The depth of the loop in which the register changes.
  [[nodiscard]] uint32_t depth_of(Reg reg) const { return origins_[reg].depth; }
  [[nodiscard]] RegType type_of(Reg reg) const { return function_.regs[reg]; }
  // What defines the register; for a variable, an instruction that is Removed. Valid until the next is added.
  [[nodiscard]] const Inst& definition(Reg reg) const { return function_.code[origins_[reg].inst]; }

  // The function, without the values that nothing uses.
  MachineFunction finish(FunctionKind kind) &&;

 private:
  // A region is an arm of a branch or the body of a loop. What it defines is at hand until it closes.
  struct Known {
    uint32_t inst = 0;
    Reg value = no_reg;
    uint32_t region = 0;
    uint32_t hash = 0;
  };
  struct Origin {
    uint32_t inst = 0;
    uint32_t depth = 0;
  };
  struct BufferState {
    uint32_t version = 0;
    uint32_t store_depth = 0;  // of the innermost open loop that stores to it
  };
  struct OpenLoop {
    uint32_t loop;
    uint32_t outer_region;
    size_t first_stored;
  };
  struct OpenIf {
    uint32_t branch;  // the instruction that waits for its target
    uint32_t outer_region;
    uint32_t depth;
    float frequency;
    float probability;
    bool in_cold_code;
  };

  uint32_t append(const Inst& inst, uint32_t at_depth);
  Reg new_reg(RegType type, uint32_t inst, uint32_t at_depth);
  Reg define(const Inst& inst, uint32_t at_depth);
  Reg reused(const Inst& inst, uint32_t min_depth, Reuse reuse);
  Known& find(const Inst& inst);
  [[nodiscard]] bool at_hand(const Known& known) const {
    return known.inst != 0 && region_open_[known.region];
  }
  void grow_known();
  void set_address(Inst& inst, const Address& address) const;
  uint32_t open_block(float frequency);
  void open_region();
  void close_region(uint32_t outer);

  MachineFunction function_;
  Reuse reuse_;
  bool cold_ = false;
  uint16_t statement_ = 0;
  uint32_t region_ = 0;
  std::vector<bool> region_open_{true};
  std::vector<Origin> origins_{Origin{}};
  std::vector<Known> known_;  // an open-addressed hash table
  size_t known_count_ = 0;
  std::vector<BufferState> buffers_{BufferState{}};
  std::vector<uint32_t> stored_;  // the buffers that each open loop stores to
  std::vector<Reg> kept_;
  std::vector<OpenLoop> open_loops_;
  std::vector<OpenIf> open_ifs_;
};

}  // namespace nestsmith::native
