#pragma once
// Decides which loop moves the Schedule space offers on one kernel.

#include <nestsmith/env/actions/moves.h>

namespace nestsmith {

// Whether a step's checks passed, by a hash of the move and of what the answer rests on.
class KnownVerdicts {
 public:
  [[nodiscard]] bool has(uint64_t key) const { return keys_[place_of(key)] == key; }
  void add(uint64_t key) { keys_[place_of(key)] = key; }

 private:
  static constexpr unsigned bits = 9;
  static size_t place_of(uint64_t key) { return key >> (64 - bits); }

  std::array<uint64_t, size_t{1} << bits> keys_{};
};

class MoveJudge {
 public:
  // `room` is how many nodes the kernel may yet gain. The facts and verdicts outlast the kernel.
  MoveJudge(const Outline& outline, std::span<const LoopRoles> loops, int64_t room, LoopFacts& facts,
            KnownVerdicts& known)
      : outline_(outline), loops_(loops), room_(room), facts_(facts), known_(known) {}

  // Moves go by their position in loop_moves(). Each question takes a yes to the one before.
  [[nodiscard]] bool suits(const LoopRoles& loop, size_t move) const;
  [[nodiscard]] bool has_room_for(const LoopRoles& loop, size_t move) const;
  bool is_legal(const LoopRoles& loop, size_t move);

 private:
  [[nodiscard]] const LoopFact& fact_of(const Site* loop) const;
  [[nodiscard]] size_t slot_of(const LoopRoles& loop) const { return &loop - loops_.data(); }
  // The outermost loop that the move rewrites.
  [[nodiscard]] const LoopRoles& top_of(const LoopRoles& loop, size_t move) const;
  bool is_tangled(const LoopRoles& loop);
  bool is_too_late_to_cut(const LoopRoles& loop);

  bool passes(const LoopRoles& loop, size_t move, bool with_dependences, uint64_t subject, uint64_t detail);
  bool may_swap(const LoopRoles& loop);
  bool may_jam(const LoopRoles& loop, size_t move);

  const Outline& outline_;
  std::span<const LoopRoles> loops_;
  std::span<const LoopMove> moves_ = loop_moves();
  int64_t room_;
  LoopFacts& facts_;
  KnownVerdicts& known_;
};

}  // namespace nestsmith
