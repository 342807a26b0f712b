// List scheduling by critical path, over windows of straight-line code. An instruction that starts ahead of
// its turn keeps one more register busy, so no more may be ahead than there are registers to spare.

#include <nestsmith/backends/native/mir/lifetime.h>
#include <nestsmith/backends/native/mir/passes.h>

#include <algorithm>
#include <bit>
#include <span>

namespace nestsmith::native {
namespace {

using InstSet = uint64_t;  // by place in the window
constexpr uint32_t window_size = 64;
constexpr uint32_t shortest_window = 4;
constexpr size_t reg_classes = 3;

constexpr InstSet only(uint32_t place) { return InstSet{1} << place; }

// Scalar floats and vectors compete for the same registers.
size_t class_of(RegType type) { return type == RegType::Integer ? 0 : type == RegType::Mask ? 2 : 1; }

uint32_t latency_of(const Inst& inst) {
  const uint32_t compute = inst.type == RegType::Integer || inst.traits.moves_cell ? 1 : 3;
  return compute + (inst.kind == Kind::Load ? 5 : 0);
}

bool is_barrier(const Inst& inst) { return inst.kind > Kind::Store || inst.clobbers != 0; }

class Scheduler {
 public:
  Scheduler(MachineFunction& function, const RegisterFile& file)
      : function_(function),
        regs_(function.regs.size()),
        buffers_(function.buffer_bytes.size()),
        live_(function.code.size() + 1) {
    for (const RegType type : {RegType::Integer, RegType::Vector, RegType::Mask}) {
      capacity_[class_of(type)] = std::popcount(file.regs_for(type));
    }
    const std::vector<Lifetime> lifetimes = lifetimes_in(function);
    for (Reg reg = 1; reg < lifetimes.size(); ++reg) {
      if (lifetimes[reg].end == 0) continue;
      const size_t reg_class = class_of(function.regs[reg]);
      ++live_[position_of(lifetimes[reg].begin)][reg_class];
      --live_[position_of(lifetimes[reg].end)][reg_class];
    }
    for (size_t position = 1; position < live_.size(); ++position) {
      for (size_t c = 0; c < reg_classes; ++c) live_[position][c] += live_[position - 1][c];
    }
  }

  void run() {
    const std::vector<Inst>& code = function_.code;
    for (uint32_t begin = 0; begin < code.size();) {
      uint32_t end = begin;
      while (end < code.size() && end - begin < window_size && code[end].block == code[begin].block &&
             !is_barrier(code[end])) {
        ++end;
      }
      if (end - begin >= shortest_window && function_.loops[function_.loop_at(begin)].innermost) {
        reorder(begin, end);
      }
      begin = std::max(end, begin + 1);
    }
  }

 private:
  using Counts = std::array<int, reg_classes>;

  // Who has touched a register or a buffer in the window that starts at `window`.
  struct Touches {
    uint32_t window = 0;
    InstSet writer = 0;
    InstSet readers = 0;
  };

  // Each gives the instructions that this one must follow.
  InstSet note_read(Touches& touches, uint32_t place) const {
    if (touches.window != window_) touches = {window_};
    touches.readers |= only(place);
    return touches.writer;
  }

  InstSet note_write(Touches& touches, uint32_t place) const {
    const InstSet earlier = note_read(touches, place) | touches.readers;
    touches = {window_, only(place), 0};
    return earlier & ~only(place);
  }

  void find_dependences(std::span<const Inst> window) {
    for (uint32_t place = 0; place < window.size(); ++place) {
      const Inst& inst = window[place];
      InstSet after = 0;
      for (const Reg use : inst.uses) {
        if (use != no_reg) after |= note_read(regs_[use], place);
      }
      if (inst.def != no_reg) after |= note_write(regs_[inst.def], place);
      if (inst.kind == Kind::Load) after |= note_read(buffers_[inst.target], place);
      if (inst.kind == Kind::Store) after |= note_write(buffers_[inst.target], place);
      after_[place] = after;
      before_[place] = 0;
      height_[place] = 0;
    }
    for (auto place = static_cast<uint32_t>(window.size()); place-- > 0;) {
      height_[place] += latency_of(window[place]);
      for (InstSet rest = after_[place]; rest != 0; rest &= rest - 1) {
        const int earlier = std::countr_zero(rest);
        height_[earlier] = std::max(height_[earlier], height_[place]);
        before_[earlier] |= only(place);
      }
    }
  }

  void reorder(uint32_t begin, uint32_t end) {
    window_ = begin + 1;
    original_.assign(function_.code.begin() + begin, function_.code.begin() + end);
    find_dependences(original_);
    Counts spare = capacity_;
    std::array<InstSet, reg_classes> writers{};
    InstSet ready = 0;
    for (uint32_t place = 0; place < original_.size(); ++place) {
      for (size_t c = 0; c < reg_classes; ++c)
        spare[c] = std::min(spare[c], capacity_[c] - live_[begin + place][c] - 1);
      if (original_[place].def != no_reg) writers[class_of(original_[place].type)] |= only(place);
      if (after_[place] == 0) ready |= only(place);
    }

    InstSet done = 0;
    for (uint32_t position = begin; position < end; ++position) {
      const int in_turn = std::countr_one(done);
      InstSet choices = ready;
      for (size_t c = 0; c < reg_classes; ++c) {
        if (std::popcount((done & writers[c]) >> in_turn) >= spare[c]) choices &= ~writers[c];
      }
      int best = in_turn;
      for (; choices != 0; choices &= choices - 1) {
        if (const int place = std::countr_zero(choices); height_[place] > height_[best]) best = place;
      }
      function_.code[position] = original_[best];
      done |= only(best);
      ready &= ~only(best);
      for (InstSet waiting = before_[best]; waiting != 0; waiting &= waiting - 1) {
        if (const int place = std::countr_zero(waiting); (after_[place] & ~done) == 0) ready |= only(place);
      }
    }
  }

  MachineFunction& function_;
  std::vector<Touches> regs_;
  std::vector<Touches> buffers_;
  std::vector<Counts> live_;  // after each instruction
  Counts capacity_{};
  uint32_t window_ = 0;
  std::vector<Inst> original_;
  std::array<InstSet, window_size> after_{};
  std::array<InstSet, window_size> before_{};
  std::array<uint32_t, window_size> height_{};
};

}  // namespace

void schedule(MachineFunction& function, const RegisterFile& file) { Scheduler(function, file).run(); }

}  // namespace nestsmith::native
