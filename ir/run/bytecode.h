#pragma once
// The register code that the interpreter runs: a kernel at its current sizes, in any value domain.

#include <nestsmith/ir/kernel.h>

namespace nestsmith::bytecode {

// One slot, or if it is varying one slot for each lane of the `vector` loop around it.
struct Register {
  uint32_t slot : 31 = 0;
  uint32_t varying : 1 = 0;
  bool operator==(const Register&) const = default;
};

// In the comments, `item` indexes the named table of the Program, and a jump moves by k instructions.
enum class Action : uint8_t {
  Constant,     // to = k
  Apply,        // to = op(a, b, c)
  Convert,      // to = a, which has the type k
  AddMultiple,  // to = a + b * k
  ExactApply,   // to = op(a, b), which must not overflow
  ExactSum,     // to = the sum of k terms from terms[item], which must fit
  Load,         // to = accesses[item]
  Store,        // accesses[item] = a
  Update,       // accesses[item] op= a
  CopyFrom,     // a Load that notes which cells were unwritten,
  CopyTo,       // and the Store after it, which passes that on
  Declare,      // buffers[item] is fresh
  Enter,        // to = a; jump unless to < b
  Next,         // to += 1; jump if to < b
  EnterVector,  // the same, `item` iterations at a time
  NextVector,   //
  BeginWatch,   // the iterations of loops[item] must be independent
  NextWatch,    //
  EndWatch,     //
  Branch,       // jump unless a; with lanes, only those where a holds stay live
  Else,         // jump; with lanes, the others become live
  Rejoin,       // with lanes, those from before the Branch are live again
  Call,         // to = functions[k](terms from terms[item])
  Return,       // the call's value is a
  Stop,
};

struct Instruction {
  Action action = Action::Stop;
  Op op = Op::Add;
  Type type = Type::I64;
  bool lanes = false;  // runs for each live lane, and not once
  Register to, a, b, c;
  uint32_t item = 0;
  uint32_t site = 0;
  int64_t k = 0;
  bool operator==(const Instruction&) const = default;
};

using Code = std::vector<Instruction>;

struct Subscript {
  Register base;
  int64_t offset;
  int64_t extent;
};

struct Access {
  uint32_t buffer;
  uint32_t first_subscript;
  uint16_t rank;
  bool watched;  // takes part in race detection
  // The distance between the cells of adjacent lanes, if every subscript is evenly spaced over them.
  std::optional<int64_t> lane_step;
};

struct ScaledRegister {
  Register value;
  int64_t factor;
};

struct Layout {
  const Buffer* declared;
  std::vector<int64_t> shape;
  int64_t cells;
  int lanes = 0;  // each lane has its own copy of a `tmp` inside a `vector` loop
  bool watched = false;
};

// Its registers are the slots from `first_slot` up to `end_slot`, and start with its parameters.
struct Routine {
  Name name;
  uint32_t entry;
  uint32_t parameters;
  uint32_t first_slot, end_slot;
};

constexpr uint32_t no_loop = ~uint32_t{0};

struct LoopInfo {
  const Loop* loop;
  Register var;
  uint32_t parent;
  bool in_lanes;  // inside a `vector` loop
};

// Where an instruction came from, for fault messages.
struct Site {
  const Stmt* stmt = nullptr;
  const Expr* expr = nullptr;  // a load or an exact operation; null for a statement's own work
  uint32_t loop = no_loop;
};

// It points into the kernel, which must outlive it.
struct Program {
  Code code;  // starts at 0
  uint32_t slots = 0;
  std::vector<Layout> buffers;  // the arguments come first
  std::vector<Access> accesses;
  std::vector<Subscript> subscripts;
  std::vector<ScaledRegister> terms;
  std::vector<Routine> functions;
  std::vector<LoopInfo> loops;
  std::vector<Site> sites;
};

// Masked branches all have `lanes`, so that a run may take both of their arms.
enum class Branches : uint8_t { Jumping, Masked };

Program translate(const Kernel& kernel, Branches branches = Branches::Jumping);

}  // namespace nestsmith::bytecode
