#include <nestsmith/env/actions/move_judge.h>
#include <nestsmith/ir/hash.h>

namespace nestsmith {
namespace {

uint64_t hash_of_code(const LoopRoles& loop) { return hash_combine(loop.context, (*loop.site->stmt)->hash); }

// Changes with the statements directly inside the loop, but not with what they hold.
uint64_t hash_of_parts(const LoopRoles& loop) {
  uint64_t hash = 0;
  for (const Stmt& part : loop.site->loop().body)
    hash = hash_combine(hash, part.as<If>() != nullptr ? part->hash : name_of(part).hash());
  return hash;
}

size_t first_move_with(Proof proof) {
  const std::span moves = loop_moves();
  return std::ranges::find(moves, proof, [](const LoopMove& move) { return move.rule.proof; }) -
         moves.begin();
}

}  // namespace

const LoopFact& MoveJudge::fact_of(const Site* loop) const {
  return facts_.of(std::ranges::lower_bound(outline_.loops(), loop) - outline_.loops().begin());
}

bool MoveJudge::suits(const LoopRoles& loop, size_t move) const {
  const MoveRule& rule = moves_[move].rule;
  if (loop.trips <= rule.trips_above || !moves_[move].step.can_be_filled(loop.filled)) return false;
  if (rule.needs != nullptr && !rule.needs(loop)) return false;
  const LoopFact& fact = facts_.of(slot_of(loop));
  if (fact.is_derived && rule.comes_early) return false;
  if (moves_[move].step.names(LoopRole::Outer)) return fact.origin != facts_.of(slot_of(*loop.outer)).origin;
  if (rule.proof == Proof::Fuse)
    return !fact_of(loop.next).is_derived && fact.origin != fact_of(loop.next).origin;
  return rule.proof != Proof::ComputeAt || !facts_.is_staged(loop.name(LoopRole::Produced));
}

bool MoveJudge::has_room_for(const LoopRoles& loop, size_t move) const {
  const MoveRule& rule = moves_[move].rule;
  const int64_t copies = rule.copies == MoveRule::every_trip ? loop.trips - 1 : rule.copies;
  return copies == 0 || (copies <= room_ && copies * (*top_of(loop, move).site->stmt)->size <= room_);
}

const LoopRoles& MoveJudge::top_of(const LoopRoles& loop, size_t move) const {
  return moves_[move].rule.proof == Proof::Swap ? *loop.outer : loop;
}

bool MoveJudge::is_tangled(const LoopRoles& loop) {
  return facts_.carries(outline_, slot_of(loop)) == Carries::Other;
}

// Between tails and unrolled copies, the proof that a loop can be cut is slow, and seldom exists.
bool MoveJudge::is_too_late_to_cut(const LoopRoles& loop) {
  return is_tangled(loop) && facts_.holds_derived(outline_, slot_of(loop));
}

// Asks the step itself, unless the answer is known. A refusal stands while `subject` is the same, and a yes
// while `detail` is too.
bool MoveJudge::passes(const LoopRoles& loop, size_t move, bool with_dependences, uint64_t subject,
                       uint64_t detail) {
  const uint64_t no = hash_combine(subject, 2 * move + (with_dependences ? 1 : 0));
  const uint64_t yes = hash_combine(no, detail);
  if (known_.has(no)) return false;
  if (known_.has(yes)) return true;
  const std::unique_ptr<Step> step = moves_[move].step.filled(loop.names);
  const bool passed = step->would_apply(outline_, with_dependences,
                                        facts_.work_allowed(outline_, slot_of(top_of(loop, move))));
  known_.add(passed ? yes : no);
  return passed;
}

// Two loops may be tiled by any factors if they may be swapped.
bool MoveJudge::may_swap(const LoopRoles& loop) {
  static const size_t interchange = first_move_with(Proof::Swap);
  const LoopRoles& around = *loop.outer;
  const bool tangled = is_tangled(around);
  if (!tangled && loop.is_plain_child) return true;
  const LoopFact& outer = facts_.of(slot_of(around));
  const LoopFact& inner = facts_.of(slot_of(loop));
  if (tangled && around.inner != &loop && is_too_late_to_cut(around)) return false;
  return passes(loop, interchange, tangled || around.has_shared_read,
                hash_combine(outer.version, inner.version),
                hash_combine(tangled ? hash_of_parts(around) : hash_of_code(around), inner.loop.hash()));
}

bool MoveJudge::may_jam(const LoopRoles& loop, size_t move) {
  static const size_t by_least = first_move_with(Proof::Jam);
  const LoopFact& fact = facts_.of(slot_of(loop));
  if (!is_tangled(loop))
    return loop.has_plain_child || passes(loop, by_least, false, fact.version, hash_of_code(loop));
  return !is_too_late_to_cut(loop) && passes(loop, by_least, true, fact.version, hash_of_code(loop)) &&
         passes(loop, move, true, fact.version, hash_of_code(loop));
}

bool MoveJudge::is_legal(const LoopRoles& loop, size_t move) {
  const uint64_t version = facts_.of(slot_of(loop)).version;
  switch (moves_[move].rule.proof) {
    case Proof::Needless: return true;
    case Proof::Skew: return is_tangled(*loop.outer);
    case Proof::Swap: return may_swap(loop);
    case Proof::Jam: return may_jam(loop, move);
    case Proof::Distribute:
      return !is_too_late_to_cut(loop) &&
             passes(loop, move, is_tangled(loop) || loop.has_shared_read, version, hash_of_parts(loop));
    case Proof::Vectorize:
      // Lanes may not reorder even a relaxed sum, unless they can be given partial sums.
      if (!outline_.kernel()->relaxed && facts_.carries(outline_, slot_of(loop)) == Carries::Nothing)
        return true;
      return passes(loop, move, true, version + loop.site->descendants, hash_of_code(loop));
    case Proof::Fuse: {
      const LoopFact& next = fact_of(loop.next);
      return passes(loop, move, true, hash_combine(version, next.version),
                    hash_combine(loop.name(LoopRole::Self).hash(), next.loop.hash()));
    }
    case Proof::ComputeAt: return passes(loop, move, true, version, outline_.kernel().hash());
    case Proof::Own: return passes(loop, move, true, version, hash_of_code(loop));
  }
  return false;
}

}  // namespace nestsmith
