#pragma once
// The machine IR: instructions on virtual registers, in structured control flow.
//
// Blocks are numbered in layout order, and each falls through to the next. A loop is entered only from its
// preheader and left only by its last instruction. Most registers are written once; the rest are variables.
// Either way, a register is first written before, and in no deeper loop than, all its other references.
// Passes see an instruction's kind and operands. Its opcode means something only to the target.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace nestsmith::native {

using Reg = uint32_t;
constexpr Reg no_reg = 0;

enum class RegType : uint8_t { Integer, Float, Vector, Mask };

enum class Kind : uint8_t {
  Removed,
  Constant,  // has no operands, and can be repeated anywhere; with opcode 0, it is zero
  Pure,
  Copy,
  Load,     // `target` is the buffer
  Store,    // of uses[0], likewise
  Declare,  // the buffer `target` starts a new life
  Check,    // stops the run at the fault site `target` if the condition holds
  Call,     // of the function `target`
  Launch,   // runs the threaded loop `target`, and stops the run if that faults
  Jump,     // to the block `target`
  Branch,   // likewise, if the condition holds
};

// Compares uses[0] with uses[1], or with `imm` if there is none. Above and Below are unsigned.
// Neighbours are opposites.
enum class Cond : uint8_t { Eq, Ne, Lt, Ge, Gt, Le, Below, NotBelow };
constexpr Cond opposite(Cond cond) { return static_cast<Cond>(static_cast<unsigned>(cond) ^ 1U); }

// The operands of an instruction that touches memory. No base means the workspace.
constexpr size_t mask_operand = 2;
constexpr size_t base_operand = 3;
constexpr size_t index_operand = 4;
constexpr size_t max_operands = 5;

struct Traits {
  bool moves_cell : 1 = false;    // a load or store that changes no bit, and can be turned into the other
  bool reads_memory : 1 = false;  // the last source may be in memory instead
  bool commutes : 1 = false;      // the first two sources may be swapped
  bool splats : 1 = false;        // copies its source to every lane
  bool reads_splat : 1 = false;   // a source in memory may be one cell, for every lane
  bool accumulates : 1 = false;   // is cheapest if it overwrites its third source, not its first
  uint8_t unused : 2 = 0;
};

struct Inst {
  Kind kind = Kind::Pure;
  uint8_t opcode = 0;
  RegType type = RegType::Integer;  // of the result, or of what is stored
  uint8_t bytes = 8;                // of the last source, or of the memory that is touched
  uint8_t lane_bytes = 0;
  Cond cond = Cond::Eq;
  uint8_t scale = 1;
  Traits traits;
  std::array<Reg, max_operands> uses{};
  int32_t disp = 0;
  int64_t imm = 0;
  uint32_t target = 0;

  Reg def = no_reg;
  uint32_t block = 0;
  uint16_t statement = 0;  // differs between neighbouring statements
  uint8_t clobbers = 0;    // an index into RegisterFile::clobbers
  uint8_t safe_depth = 0;  // an access cannot fault in the preheader of any loop deeper than this

  [[nodiscard]] bool touches_memory() const { return kind == Kind::Load || kind == Kind::Store; }
  [[nodiscard]] bool reads(Reg reg) const;
};

// Loop 0 stands for the whole function.
struct MachineLoop {
  uint32_t parent = 0;
  uint32_t depth = 0;
  uint32_t header = 0;  // the block before it is the preheader
  uint32_t exit = 0;    // the block after the loop, which nothing else leads to
  bool innermost = true;
};

// Why a block is entered, which lets the cost model count its runs better than `frequency` does.
struct BlockCause {
  enum class Kind : uint8_t {
    Unknown,
    Holds,      // the condition of `node` does, in some lane
    Fails,      // likewise
    Iteration,  // of the loop `node`, for a group of `lanes`
    HasGroup,   // that loop has `lanes` iterations at least
    HasHalf,    // it has `lanes` iterations at least beyond its whole groups of twice that
    HasRest,    // it has some beyond its whole groups
    Lane,       // each live one in a group of the loop `node`, of `lanes` at most
    Turn,       // of the function `node`, which runs as a loop
  };
  Kind kind = Kind::Unknown;
  uint8_t lanes = 1;
  const void* node = nullptr;  // a Loop, a condition's ExprNode, or a Function for "it makes a tail call"
};

struct BasicBlock {
  uint32_t loop = 0;
  float frequency = 1;  // runs for each run of the function
  uint32_t first = 0;   // position in the code
  bool cold = false;    // it seldom runs, so its bytes go after the rest of the function's
  BlockCause cause;
};

// The bytes of a vector constant.
using LaneTable = std::array<int32_t, 16>;

// Buffer 0 is the workspace's own cells, whose accesses stay as they are.
constexpr uint32_t volatile_buffer = 0;

enum class FunctionKind : uint8_t {
  Body,    // the kernel's
  Callee,  // one of the kernel's functions
  Share,   // some iterations of a threaded loop, while other threads run others
};

struct MachineFunction {
  FunctionKind kind = FunctionKind::Body;
  std::vector<Inst> code;
  std::vector<RegType> regs{RegType::Integer};
  std::vector<BasicBlock> blocks{BasicBlock{}};
  std::vector<MachineLoop> loops{MachineLoop{}};
  std::vector<LaneTable> tables;
  std::vector<int64_t> buffer_bytes{0};  // by buffer

  Reg new_reg(RegType type) {
    regs.push_back(type);
    return static_cast<Reg>(regs.size() - 1);
  }

  [[nodiscard]] uint32_t loop_at(uint32_t position) const { return blocks[code[position].block].loop; }
  [[nodiscard]] uint32_t begin_of(uint32_t loop) const { return blocks[loops[loop].header].first; }
  [[nodiscard]] uint32_t end_of(uint32_t loop) const { return blocks[loops[loop].exit].first; }
  // The loop of that depth around `loop`, which must be at least as deep.
  [[nodiscard]] uint32_t ancestor(uint32_t loop, uint32_t depth) const {
    while (loops[loop].depth > depth) loop = loops[loop].parent;
    return loop;
  }

  // Drops removed instructions, sorts the rest by block without reordering any block, and finds where blocks
  // start.
  void lay_out();
};

// A set of physical registers, and what the target says of them.
using RegSet = uint64_t;
constexpr size_t max_physical_regs = 64;

struct Clobbers {
  RegSet regs = 0;
  bool before_reading = false;  // so no source may be in one of them
};

struct RegisterFile {
  std::array<RegSet, 4> allocatable;  // by RegType
  std::array<uint32_t, 4> spill_bytes;
  std::vector<Clobbers> clobbers;

  [[nodiscard]] RegSet regs_for(RegType type) const { return allocatable[static_cast<size_t>(type)]; }
};

inline bool Inst::reads(Reg reg) const {
  return uses[0] == reg || uses[1] == reg || uses[2] == reg || uses[3] == reg || uses[4] == reg;
}

}  // namespace nestsmith::native
