// The Schedule space: each loop move for each loop slot, then the whole-kernel moves, then "stop".

#include <fmt/core.h>
#include <nestsmith/env/actions/action_space.h>
#include <nestsmith/env/actions/moves.h>
#include <nestsmith/env/observe/loop_features.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/traverse.h>

#include <algorithm>
#include <ranges>

namespace nestsmith {
namespace {

// The statements and expression nodes that unrolling and tails may add to a kernel in one episode.
constexpr int64_t room_for_copies = 1000;

// Whether a move was allowed, by a hash of the move and of all the code that it reads.
class KnownVerdicts {
 public:
  [[nodiscard]] std::optional<bool> find(uint64_t key) const {
    const uint64_t entry = entries_[place_of(key)];
    return (entry | 1U) == (key | 1U) ? std::optional((entry & 1U) != 0) : std::nullopt;
  }
  void add(uint64_t key, bool allowed) { entries_[place_of(key)] = (key & ~uint64_t{1}) | (allowed ? 1 : 0); }

 private:
  static constexpr unsigned bits = 9;
  static size_t place_of(uint64_t key) { return key >> (64 - bits); }

  std::array<uint64_t, size_t{1} << bits> entries_{};
};

class SchedulePosition final : public Position {
 public:
  SchedulePosition(const Kernel& kernel, int64_t most_nodes)
      : outline_(kernel), facts_(outline_), most_nodes_(most_nodes) {}

  [[nodiscard]] const Kernel& kernel() const override { return outline_.kernel(); }

  [[nodiscard]] std::unique_ptr<Position> fork() const override {
    auto copy = std::make_unique<SchedulePosition>(kernel(), most_nodes_);
    copy->facts_ = facts_;
    copy->spent_ = spent_;
    copy->known_ = known_;
    copy->mask_ = mask_;
    return copy;
  }

  const ActionMask& mask() override {
    if (!mask_.empty()) return mask_;
    const size_t moves = loop_moves().size();
    ActionMask mask(schedule_space().size());
    for (size_t slot = 0; slot < loops().size(); ++slot) {
      for (size_t move = 0; move < moves; ++move)
        mask[slot * moves + move] = offers(loops()[slot], move) ? 1 : 0;
    }
    for (size_t move = 0; move < kernel_moves().size(); ++move)
      mask[max_loop_slots * moves + move] = offers(move) ? 1 : 0;
    mask.back() = 1;
    return mask_ = std::move(mask);
  }

  std::string step_text(int action) override {
    const std::unique_ptr<Step> step = step_for(choice_of(action));
    return step ? step->text() : "";
  }

  Result<Applied> take(int action) override {
    const Choice choice = choice_of(action);
    const std::unique_ptr<Step> step = step_for(choice);
    if (!step) return unsupported("the kernel has no such loop or buffer");
    if (mask()[action] == 0) return tl::unexpected(why_not_offered(choice, *step));
    Result<Applied> applied = step->apply(outline_);
    if (applied && applied->changed) {
      Outline after(applied->kernel);
      facts_.follow(*step,
                    choice.slot ? loop_moves()[choice.move].rule.effect : kernel_moves()[choice.move].effect,
                    outline_, after);
      outline_ = std::move(after);
      loops_.reset();
      spent_.reset();
      mask_.clear();
    }
    if (!choice.slot) spent_.set(choice.move);
    if (!mask_.empty()) mask_[action] = 0;
    return applied;
  }

 private:
  struct Choice {
    std::optional<size_t> slot;  // none for a whole-kernel move
    size_t move;
  };

  static Choice choice_of(size_t action) {
    const size_t moves = loop_moves().size();
    if (action >= max_loop_slots * moves) return {std::nullopt, action - max_loop_slots * moves};
    return {action / moves, action % moves};
  }

  const std::vector<LoopRoles>& loops() {
    if (!loops_) {
      loops_ = loop_roles(outline_, max_loop_slots);
      room_ = most_nodes_ - size_of(kernel()->body);
    }
    return *loops_;
  }

  static bool has_roles(const LoopRoles& loop, const LoopMove& move) {
    return (move.step.roles() & ~loop.filled).none();
  }

  std::unique_ptr<Step> step_for(const Choice& choice) {
    if (!choice.slot) return kernel_moves()[choice.move].step.filled({});
    const LoopMove& move = loop_moves()[choice.move];
    if (*choice.slot >= loops().size() || !has_roles(loops()[*choice.slot], move)) return nullptr;
    return move.step.filled(loops()[*choice.slot].names);
  }

  static bool uses(const LoopMove& move, LoopRole role) {
    return move.step.roles()[static_cast<size_t>(role)];
  }

  // The outermost loop that the move rewrites.
  static const LoopRoles& top_of(const LoopRoles& loop, const LoopMove& move) {
    return uses(move, LoopRole::Outer) ? *loop.outer : loop;
  }

  static bool suits(const LoopRoles& loop, const LoopMove& move) {
    const MoveRule& rule = move.rule;
    return loop.trips > rule.trips_above && has_roles(loop, move) &&
           (rule.needs == nullptr || rule.needs(loop));
  }

  [[nodiscard]] bool has_room_for(const LoopRoles& loop, const LoopMove& move) const {
    const int64_t copies = move.rule.copies == MoveRule::every_trip ? loop.trips - 1 : move.rule.copies;
    return room_ >= 0 && copies <= room_ && copies * (*top_of(loop, move).site->stmt)->size <= room_;
  }

  size_t slot_of(const LoopRoles& loop) { return &loop - loops_->data(); }
  Carries carries(const LoopRoles& loop) { return facts_.carries(outline_, slot_of(loop)); }

  const LoopFact& fact_of(const Site* loop) const {
    return facts_.of(std::ranges::lower_bound(outline_.loops(), loop) - outline_.loops().begin());
  }

  // Asks the step itself, unless the answer is known. A refusal stands while `subject` is the same, and a yes
  // while `detail` is too.
  bool passes(const LoopRoles& loop, size_t index, bool with_dependences, uint64_t subject, uint64_t detail) {
    subject = hash_combine(subject, 2 * index + (with_dependences ? 1 : 0));
    detail = hash_combine(subject, detail);
    if (known_.find(subject) == false) return false;
    if (known_.find(detail) == true) return true;
    const std::unique_ptr<Step> step = loop_moves()[index].step.filled(loop.names);
    const bool allowed = with_dependences ? step->is_allowed(outline_) : step->fits(outline_);
    known_.add(allowed ? detail : subject, allowed);
    return allowed;
  }

  static uint64_t code_of(const LoopRoles& loop) {
    return hash_combine(loop.context, (*loop.site->stmt)->hash);
  }

  // Changes with the statements directly inside the loop, but not with what they hold.
  static uint64_t parts_of(const LoopRoles& loop) {
    uint64_t hash = 0;
    for (const Stmt& part : loop.site->loop().body)
      hash = hash_combine(hash, part.as<If>() != nullptr ? part->hash : name_of(part).hash());
    return hash;
  }

  // Between tails and unrolled copies, the proof that a loop can be cut is slow, and seldom exists.
  bool is_too_late_to_cut(const LoopRoles& loop) {
    return carries(loop) == Carries::Other && facts_.holds_derived(outline_, slot_of(loop));
  }

  bool may_swap(const LoopRoles& loop) {
    const bool is_safe = carries(*loop.outer) != Carries::Other;
    if (is_safe && loop.is_plain_child) return true;
    const LoopFact& outer = fact_of(loop.outer->site);
    const LoopFact& inner = fact_of(loop.site);
    if (!is_safe &&
        (outer.origin == inner.origin || (loop.outer->inner != &loop && is_too_late_to_cut(*loop.outer))))
      return false;
    return passes(loop, first_with(Proof::Swap), !is_safe, hash_combine(outer.version, inner.version),
                  hash_combine(parts_of(*loop.outer), inner.loop.hash()));
  }

  bool may_fuse(const LoopRoles& loop, size_t index) {
    const LoopFact& own = fact_of(loop.site);
    const LoopFact& next = fact_of(loop.next);
    return own.origin != next.origin && !own.is_derived && !next.is_derived &&
           passes(loop, index, true, hash_combine(own.version, next.version),
                  hash_combine(own.loop.hash(), next.loop.hash()));
  }

  static size_t first_with(Proof proof) {
    return std::ranges::find(loop_moves(), proof, [](const LoopMove& move) { return move.rule.proof; }) -
           loop_moves().begin();
  }

  bool is_legal(const LoopRoles& loop, size_t index) {
    const LoopFact& fact = facts_.of(slot_of(loop));
    switch (loop_moves()[index].rule.proof) {
      case Proof::Needless: return true;
      case Proof::Swap: return may_swap(loop);
      case Proof::Jam:
        return carries(loop) != Carries::Other &&
               (loop.has_plain_child ||
                passes(loop, first_with(Proof::Jam), false, fact.version, code_of(loop)));
      case Proof::Distribute:
        return !fact.is_derived && !is_too_late_to_cut(loop) &&
               passes(loop, index, carries(loop) == Carries::Other, fact.version, parts_of(loop));
      case Proof::Vectorize:
        // Lanes may not reorder even a relaxed sum, unless they can be given partial sums.
        return (!kernel()->relaxed && carries(loop) == Carries::Nothing) ||
               passes(loop, index, true, fact.version, code_of(loop));
      case Proof::Fuse: return may_fuse(loop, index);
      case Proof::ComputeAt:
        return !fact.is_derived && !facts_.is_staged(loop.name(LoopRole::Produced)) &&
               passes(loop, index, true, fact.version, kernel().hash());
      case Proof::Own: return passes(loop, index, true, fact.version, code_of(loop));
    }
    return false;
  }

  bool offers(const LoopRoles& loop, size_t index) {
    const LoopMove& move = loop_moves()[index];
    return suits(loop, move) && has_room_for(loop, move) && is_legal(loop, index);
  }

  [[nodiscard]] bool offers(size_t kernel_move) const {
    const KernelMove& move = kernel_moves()[kernel_move];
    return !spent_[kernel_move] && room_for_copies - room_ <= move.most_growth && move.needs(outline_);
  }

  Refusal why_not_offered(const Choice& choice, Step& step) {
    if (!choice.slot)
      return unsupported("it has nothing to act on, or the kernel has grown too much for it").value();
    const LoopRoles& loop = loops()[*choice.slot];
    const LoopMove& move = loop_moves()[choice.move];
    if (!suits(loop, move)) return unsupported("the loop is too short, or has the wrong shape").value();
    if (!has_room_for(loop, move))
      return unsupported(fmt::format("the kernel would grow past {} nodes", most_nodes_)).value();
    const Result<Applied> applied = step.apply(outline_);
    return applied ? Refusal{Refusal::Kind::Unproven, std::string(legal_but_not_offered)} : applied.error();
  }

  Outline outline_;
  LoopFacts facts_;
  int64_t most_nodes_;
  int64_t room_ = 0;
  std::optional<std::vector<LoopRoles>> loops_;
  ActionMask mask_;        // empty until it is asked for
  std::bitset<16> spent_;  // the whole-kernel moves that have been taken on this very kernel
  KnownVerdicts known_;    // a step leaves most loops as they were
};

// "interchange OUTER L" in slot 3 is "interchange L3.OUTER L3".
std::string flag_in_slot(std::string_view line, size_t slot) {
  std::string flag;
  for (const auto part : std::views::split(line, ' ')) {
    const std::string_view word(part.begin(), part.end());
    const bool is_role = std::ranges::find(loop_role_names, word) != loop_role_names.end();
    flag += flag.empty() ? "" : " ";
    flag += !is_role      ? std::string(word)
            : word == "L" ? fmt::format("L{}", slot)
                          : fmt::format("L{}.{}", slot, word);
  }
  return flag;
}

}  // namespace

const ActionSpace& schedule_space() {
  static const ActionSpace space = [] {
    ActionSpace made{"Schedule"};
    const auto add = [&](std::string flag, const StepPattern& step) {
      made.flags.push_back(std::move(flag));
      made.descriptions.push_back(step.info().summary);
    };
    for (size_t slot = 0; slot < max_loop_slots; ++slot) {
      for (const LoopMove& move : loop_moves()) add(flag_in_slot(move.rule.line, slot), move.step);
    }
    for (const KernelMove& move : kernel_moves()) add(std::string(move.line), move.step);
    made.add_stop();
    made.start = [](const Kernel& kernel) -> std::unique_ptr<Position> {
      auto position = std::make_unique<SchedulePosition>(kernel, size_of(kernel->body) + room_for_copies);
      position->mask();  // once, for every episode that forks from here
      return position;
    };
    return made;
  }();
  return space;
}

}  // namespace nestsmith
