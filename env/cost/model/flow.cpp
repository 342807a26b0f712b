#include <nestsmith/env/cost/model/flow.h>

namespace nestsmith::cost {
namespace {

using native::BlockCause;
using native::Kind;
using native::MachineFunction;
using Cause = BlockCause::Kind;

constexpr double most_runs = 1e100;
constexpr int most_sweeps = 200;

std::unordered_set<const void*> branch_conditions(const native::Program& program) {
  std::unordered_set<const void*> conditions;
  for (const MachineFunction& function : program.functions) {
    for (const native::BasicBlock& block : function.blocks) {
      if (block.cause.kind == Cause::Holds || block.cause.kind == Cause::Fails)
        conditions.insert(block.cause.node);
    }
  }
  return conditions;
}

// How many times in all something happens that brings `again` more of itself about each time.
double repeats(double again, const Profile& profile) {
  return 1 / std::max(1 - again, profile.cut_short ? 1e-3 : 1e-15);
}

// The mean of `value` over the runs of a loop that have `least` trips at least.
std::optional<double> mean_over(const LoopProfile& loop, int64_t least, const auto& value) {
  double weight = 0;
  double total = 0;
  for (const auto& sample : loop.samples) {
    if (sample.trips < least) continue;
    weight += sample.weight;
    total += sample.weight * static_cast<double>(value(sample.trips));
  }
  return weight > 0 ? std::optional(total / weight) : std::nullopt;
}

// For one call of a function. Where the profile is silent, the back end's own guess stands.
class FunctionFlow {
 public:
  FunctionFlow(const MachineFunction& function, const Profile& profile)
      : function_(function), profile_(profile), blocks_(function.blocks.size() + 1) {}

  std::vector<BlockFlow> run() && {
    blocks_[0].runs = 1;
    for (uint32_t block = 0; block + 1 < function_.blocks.size(); ++block) {
      const native::MachineLoop& loop = function_.loops[function_.blocks[block].loop];
      if (block != 0 && loop.header == block) {
        blocks_[block].trips = trips_at(block);
        blocks_[block].runs = std::min(blocks_[block].runs * blocks_[block].trips, most_runs);
      }
      const uint32_t end = function_.blocks[block + 1].first;
      const native::Inst* last = end > function_.blocks[block].first ? &function_.code[end - 1] : nullptr;
      if (last == nullptr || (last->kind != Kind::Jump && last->kind != Kind::Branch)) {
        pass(block, block + 1, 1);
      } else if (last->kind == Kind::Jump) {
        pass(block, last->target, 1);
      } else if (last->target <= block) {
        repeat(block, last->target);
      } else {
        branch(block, last->target);
      }
    }
    blocks_.pop_back();
    return std::move(blocks_);
  }

 private:
  // Control falls through to the next block that is as cold.
  void pass(uint32_t from, uint32_t to, double share) {
    blocks_[to].runs += blocks_[from].runs * share;
    const bool cold = function_.blocks[from].cold;
    uint32_t next = from + 1;
    while (next < to && function_.blocks[next].cold != cold) ++next;
    if (next != to || function_.blocks[to].cold != cold) blocks_[from].taken += share;
  }

  void branch(uint32_t block, uint32_t target) {
    BlockFlow& flow = blocks_[block];
    const BlockCause& cause = function_.blocks[block + 1].cause;
    flow.on_data = is_on_data(cause);
    const auto condition = profile_.conditions.find(cause.node);
    flow.recursive = condition != profile_.conditions.end() && condition->second.recursive;
    flow.guessed = condition != profile_.conditions.end() && condition->second.guessed;
    flow.chance = chance_of(cause).value_or(guessed_ratio(block + 1));
    flow.surprises = std::min(flow.chance, 1 - flow.chance);
    pass(block, block + 1, flow.chance);
    pass(block, target, 1 - flow.chance);
  }

  void repeat(uint32_t block, uint32_t header) {
    BlockFlow& flow = blocks_[block];
    const BlockCause& cause = function_.blocks[header].cause;
    flow.surprises = flow.chance = 1 / blocks_[header].trips;
    flow.taken = 1 - flow.chance;
    flow.recursive = cause.kind == Cause::Turn;
    flow.on_data = is_on_data(cause);
    const LoopProfile* loop = loop_of(cause);
    flow.irregular = loop == nullptr || loop->samples.size() > 1;
    blocks_[block + 1].runs += flow.runs * flow.chance;
  }

  [[nodiscard]] double guessed_ratio(uint32_t block) const {
    const double before = function_.blocks[block - 1].frequency;
    return before > 0 ? function_.blocks[block].frequency / before : 1;
  }

  [[nodiscard]] const LoopProfile* loop_of(const BlockCause& cause) const {
    const auto found = profile_.loops.find(cause.node);
    return found != profile_.loops.end() ? &found->second : nullptr;
  }

  [[nodiscard]] bool is_on_data(const BlockCause& cause) const {
    if (const LoopProfile* loop = loop_of(cause)) return loop->on_data;
    const auto found = profile_.conditions.find(cause.node);
    return found != profile_.conditions.end() && found->second.on_data;
  }

  [[nodiscard]] std::optional<double> chance_of(const BlockCause& cause) const {
    const int lanes = cause.lanes;
    if (const LoopProfile* loop = loop_of(cause)) {
      return mean_over(*loop, lanes > 1 ? 1 : 0, [&](int64_t trips) {
        if (cause.kind == Cause::HasHalf) return (trips & lanes) != 0;
        return cause.kind == Cause::HasRest ? trips % lanes != 0 : trips >= lanes;
      });
    }
    const std::optional<double> holds = profile_.chance_of(cause.node);
    if (!holds) return std::nullopt;
    // Lanes of data are independent, but a condition on indices mostly holds in neighbours.
    const int draws = is_on_data(cause) ? lanes : std::min(lanes, 2);
    double none = 1;
    for (int draw = 0; draw < draws; ++draw) none *= cause.kind == Cause::Holds ? 1 - *holds : *holds;
    return 1 - none;
  }

  [[nodiscard]] double trips_at(uint32_t header) const {
    const BlockCause& cause = function_.blocks[header].cause;
    if (cause.kind == Cause::Turn) return repeats(profile_.chance_of(cause.node).value_or(0.5), profile_);
    const LoopProfile* loop = loop_of(cause);
    if (cause.kind == Cause::Lane) return live_lanes(header, loop);
    const auto groups = [&](int64_t trips) { return trips / cause.lanes; };
    const std::optional<double> trips =
        loop != nullptr ? mean_over(*loop, cause.lanes, groups) : std::nullopt;
    return std::max(1.0, trips.value_or(guessed_ratio(header)));
  }

  // All of them in the loop over whole groups, and outside it those that are left over.
  [[nodiscard]] double live_lanes(uint32_t header, const LoopProfile* profile) const {
    const BlockCause& cause = function_.blocks[header].cause;
    for (uint32_t loop = function_.blocks[header - 1].loop; loop != 0; loop = function_.loops[loop].parent) {
      if (function_.blocks[function_.loops[loop].header].cause.node == cause.node) return cause.lanes;
    }
    if (profile == nullptr) return cause.lanes;
    return mean_over(*profile, 1, [&](int64_t trips) { return (trips - 1) % cause.lanes + 1; }).value_or(1);
  }

  const MachineFunction& function_;
  const Profile& profile_;
  std::vector<BlockFlow> blocks_;
};

// Solves for the calls of each function in turn, exactly for its calls of itself, until that changes nothing.
std::vector<double> calls_of_each(const native::Program& program, const Flow& flow, const Profile& profile) {
  struct Site {
    size_t caller;
    double runs;
  };
  const size_t count = program.functions.size();
  std::vector<std::vector<Site>> sites(count);
  std::vector<double> own(count);
  for (size_t caller = 0; caller < count; ++caller) {
    for (const native::Inst& inst : program.functions[caller].code) {
      if (inst.kind != Kind::Call) continue;
      const double runs = flow.functions[caller][inst.block].runs;
      if (inst.target == caller) {
        own[caller] += runs;
      } else {
        sites[inst.target].push_back({caller, runs});
      }
    }
  }
  std::vector<double> calls(count);
  calls[0] = 1;
  std::vector<double> before;
  for (int sweep = 0; sweep < most_sweeps && calls != before; ++sweep) {
    before = calls;
    for (size_t callee = 1; callee < count; ++callee) {
      double entries = 0;
      for (const auto [caller, runs] : sites[callee]) entries += calls[caller] * runs;
      calls[callee] = std::min(entries * repeats(own[callee], profile), most_runs);
    }
  }
  return calls;
}

}  // namespace

Flow flow_of(const Kernel& kernel, const native::Program& program) {
  const Profile profile = profile_of(kernel, branch_conditions(program));
  Flow flow{.guessed = profile.guessed || profile.cut_short};
  for (const MachineFunction& function : program.functions)
    flow.functions.push_back(FunctionFlow(function, profile).run());
  const std::vector<double> calls = calls_of_each(program, flow, profile);
  for (size_t i = 1; i < calls.size(); ++i) {
    for (BlockFlow& block : flow.functions[i]) block.runs = std::min(block.runs * calls[i], most_runs);
  }
  return flow;
}

}  // namespace nestsmith::cost
