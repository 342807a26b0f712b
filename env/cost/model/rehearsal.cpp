#include <nestsmith/backends/native/x86/opcodes.h>
#include <nestsmith/env/cost/model/integer_values.h>
#include <nestsmith/env/cost/model/rehearsal.h>

#include <utility>

namespace nestsmith::cost {
namespace {

using native::Action;
using native::AllocatedInst;
using native::Inst;
using native::Kind;
using native::RegType;

// The stores to each buffer that a load may still find on their way to the cache.
constexpr size_t recent_stores = 16;
constexpr double most_replayed_steps = 200;
constexpr uint32_t no_access = ~uint32_t{0};

// When a value is ready: since the rehearsal began, and since the current iteration did.
struct Moment {
  double time = 0;
  double depth = 0;

  void wait_for(const Moment& other) { *this = {std::max(time, other.time), std::max(depth, other.depth)}; }
  Moment operator+(double cycles) const { return {time + cycles, depth + cycles}; }
};

// A register, a slot of the frame, or a recent store.
struct Place {
  int64_t value = 0;
  Moment ready;
  uint64_t written = 0;  // a count of steps
  uint32_t step = 0;
  int64_t address = 0;
  int64_t bytes = 0;
  uint64_t pointer = 0;  // differs if the address is made of other registers, or of their later values
  bool masked = false;
};

class Rehearser {
 public:
  Rehearser(const native::MachineFunction& function, const native::Allocation& allocation,
            std::span<const double> latencies, std::span<const BlockFlow> flow, const Processor& processor)
      : function_(function),
        steps_(allocation.code),
        latencies_(latencies),
        flow_(flow),
        cpu_(processor),
        first_store_(native::max_physical_regs + allocation.frame_bytes / 4 + 1),
        places_(first_store_ + function.buffer_bytes.size() * recent_stores),
        stores_(function.buffer_bytes.size()),
        first_steps_(function.blocks.size() + 1),
        notes_(steps_.size()),
        depths_(std::ranges::max(function.loops, {}, &native::MachineLoop::depth).depth + 1),
        growth_(steps_.size() * depths_),
        result_{std::vector<LoopChains>(function.loops.size()), std::vector<double>(flow.size()),
                std::vector<double>(flow.size())} {
    for (size_t i = 0; i < steps_.size(); ++i) {
      ++first_steps_[steps_[i].block + 1];
      const Inst& inst = function.code[steps_[i].inst];
      if (steps_[i].action != Action::Run || !inst.touches_memory() || inst.target == native::volatile_buffer)
        continue;
      notes_[i].access = static_cast<uint32_t>(result_.accesses.size());
      result_.accesses.push_back({inst.target, inst.block, inst.bytes, inst.kind == Kind::Store});
      result_.accesses.back().strides.resize(function.loops[function.blocks[inst.block].loop].depth + 1);
    }
    for (size_t block = 1; block < first_steps_.size(); ++block)
      first_steps_[block] += first_steps_[block - 1];
  }

  Rehearsal run() && {
    play(0, Inner::Studied);
    result_.loops[0].depth = iterate(0, Watch::Second);
    return std::move(result_);
  }

 private:
  enum class Inner : uint8_t { Studied, Summarized };
  enum class Watch : uint8_t { None, First, Second, Muted };
  struct Note {
    double time = 0;
    uint32_t access = no_access;
  };

  // The first iteration is often unlike the others, so the next two are compared.
  void study(uint32_t loop) {
    play(loop, Inner::Studied);
    iterate(loop, Watch::First);
    result_.loops[loop].depth = iterate(loop, Watch::Second);
  }

  // Gives the depth.
  double iterate(uint32_t loop, Watch watch) {
    watched_ = loop;
    watch_ = watch;
    began_ = clock_;
    depth_ = 0;
    dispatched_ = 0;
    in_flight_.clear();
    log_.clear();
    play(loop, Inner::Summarized);
    watch_ = Watch::None;
    return depth_;
  }

  void play(uint32_t loop, Inner inner) {
    const uint32_t header = function_.loops[loop].header;
    const auto end = static_cast<uint32_t>(loop == 0 ? function_.blocks.size() : function_.loops[loop].exit);
    for (uint32_t block = header; block < end;) {
      const uint32_t owner = function_.blocks[block].loop;
      if (flow_[block].runs == 0) {
        ++block;
        continue;
      }
      if (owner != loop) {
        inner == Inner::Studied ? study(owner) : summarize(owner);
        block = function_.loops[owner].exit;
        continue;
      }
      share_ = share_of(block);
      if (watch_ == Watch::Second && loop == watched_) result_.stalls[block] = 0;
      for (uint32_t step = first_steps_[block]; step < first_steps_[block + 1]; ++step) execute(step);
      ++block;
    }
  }

  // Plays one iteration, and delays what it wrote by what the others would add. A short loop is played whole,
  // as a chain may pass from its last cell to the first of its next run.
  void summarize(uint32_t loop) {
    const size_t first_write = log_.size();
    const uint64_t before = clock_;
    const BlockFlow& header = flow_[function_.loops[loop].header];
    const double steps =
        first_steps_[function_.loops[loop].exit] - first_steps_[function_.loops[loop].header];
    const bool is_short = header.trips * steps * replays_ <= most_replayed_steps;
    const int plays = is_short ? static_cast<int>(header.trips) : 1;
    const Watch watch = std::exchange(watch_, Watch::Muted);
    replays_ *= plays;
    for (int turn = 1; turn < plays; ++turn) play(loop, Inner::Summarized);
    watch_ = watch;
    play(loop, Inner::Summarized);
    replays_ /= plays;
    const uint32_t depth = function_.loops[loop].depth;
    const uint64_t last = clock_++;
    const double more = share_of(function_.loops[loop].header - 1) * (header.trips - plays);
    for (size_t i = first_write; i < log_.size(); ++i) {
      Place& place = places_[log_[i]];
      if (place.written <= before || place.written > last) continue;
      place.ready = place.ready + more * growth_[place.step * depths_ + depth];
      place.written = clock_;
      depth_ = std::max(depth_, place.ready.depth);
    }
  }

  // Of the iterations of its loop, in which the block runs.
  [[nodiscard]] double share_of(uint32_t block) const {
    const double all = flow_[function_.loops[function_.blocks[block].loop].header].runs;
    return all > 0 ? std::min(1.0, flow_[block].runs / all) : 1;
  }

  // A block that runs only sometimes delays a value by that share.
  [[nodiscard]] Moment after(const Moment& moment, double latency) const { return moment + share_ * latency; }

  [[nodiscard]] Moment moment_of(const Place& place) const {
    return {place.ready.time, place.written > began_ ? place.ready.depth : 0};
  }

  // An instruction enters in its turn, once the one a whole window before it is done. So their order matters.
  Moment dispatch() {
    dispatched_ += share_ * cpu_.issue;
    const auto window = static_cast<size_t>(cpu_.reorder_window);
    if (in_flight_.size() >= window)
      dispatched_ = std::max(dispatched_, in_flight_[in_flight_.size() - window]);
    in_flight_.push_back(depth_);
    return {0, dispatched_};
  }

  void execute(uint32_t index) {
    const AllocatedInst& step = steps_[index];
    if (step.action == Action::Spill || step.action == Action::Reload) {
      const bool spills = step.action == Action::Spill;
      const size_t slot = native::max_physical_regs + step.frame_offset / 4;
      const Place& from = places_[spills ? step.uses[0] : slot];
      const double latency = spills                          ? 0
                             : step.type == RegType::Integer ? cpu_.spill_forwarding
                                                             : cpu_.forwarding;
      return finish(index, spills ? slot : step.def, from.value, after(moment_of(from), latency));
    }
    const Inst& inst = function_.code[step.inst];
    OperandValues operands{};
    const Moment now = dispatch();
    std::array<Moment, 2> ready = {now, now};  // the sources, and the address
    for (size_t i = 0; i < native::max_operands; ++i) {
      if (inst.uses[i] == native::no_reg) continue;
      operands[i] = places_[step.uses[i]].value;
      ready[inst.touches_memory() && i >= native::base_operand ? 1 : 0].wait_for(
          moment_of(places_[step.uses[i]]));
    }
    if (inst.kind == Kind::Call) return call(index);
    if (inst.touches_memory()) return access(index, inst, operands, ready[0], ready[1]);
    if (inst.def != native::no_reg)
      return finish(index, step.def, value_of(function_, inst, operands), after(ready[0], latencies_[index]));
    if (inst.kind == Kind::Branch && is_watching(step)) result_.branch_depths[step.block] = ready[0].depth;
  }

  [[nodiscard]] bool is_watching(const AllocatedInst& step) const {
    return watch_ == Watch::Second && function_.blocks[step.block].loop == watched_;
  }

  void finish(uint32_t index, size_t target, int64_t value, Moment ready) {
    Place& place = places_[target];
    place.value = value;
    place.ready = ready;
    place.step = index;
    place.written = ++clock_;
    log_.push_back(static_cast<uint32_t>(target));
    depth_ = std::max(depth_, ready.depth);
    if (watch_ == Watch::Muted) return;
    // A value that is later by more than its own depth has only begun to depend on an old one.
    const double growth = ready.time - std::exchange(notes_[index].time, ready.time);
    if (watch_ != Watch::Second || watched_ == 0 || growth <= 0 || growth > 1.001 * ready.depth) return;
    growth_[index * depths_ + function_.loops[watched_].depth] = growth;
    result_.loops[watched_].recurrence = std::max(result_.loops[watched_].recurrence, growth);
  }

  // Arguments and the result pass through the workspace's cells.
  void call(uint32_t index) {
    const size_t cells = std::min(stores_[native::volatile_buffer], recent_stores);
    Moment ready;
    for (size_t place = first_store_; place < first_store_ + cells; ++place) {
      if (places_[place].written > last_call_) ready.wait_for(moment_of(places_[place]));
    }
    for (size_t place = first_store_; place < first_store_ + cells; ++place)
      places_[place] = {scattered_value(clock_),
                        after(ready, latencies_[index]),
                        clock_ + 1,
                        index,
                        places_[place].address,
                        8};
    last_call_ = ++clock_;
  }

  void access(uint32_t index, const Inst& inst, const OperandValues& operands, Moment sources,
              Moment located) {
    const int64_t address = address_in(inst, operands);
    note_address(index, inst, operands, address);
    const size_t ring = first_store_ + inst.target * recent_stores;
    size_t& stores = stores_[inst.target];
    const auto version = [&](size_t operand) {
      return inst.uses[operand] != native::no_reg ? places_[steps_[index].uses[operand]].written : 0;
    };
    const uint64_t pointer = version(native::base_operand) << 32U ^ version(native::index_operand);
    const auto opcode = static_cast<native::Opcode>(inst.opcode);
    if (inst.kind == Kind::Store) {
      sources.wait_for(located);
      const size_t place = ring + stores++ % recent_stores;
      places_[place] = {.address = address,
                        .bytes = inst.bytes,
                        .pointer = pointer,
                        .masked = opcode == native::Opcode::MaskedMove};
      return finish(index, place, operands[0], after(sources, latencies_[index]));
    }
    const int64_t bytes =
        opcode == native::Opcode::Splat || opcode == native::Opcode::Gather ? inst.lane_bytes : inst.bytes;
    int64_t value = scattered_value(address + inst.target);
    Moment loaded = after(located, cpu_.load_latency);
    for (size_t age = 0; age < std::min(stores, recent_stores); ++age) {
      const Place& store = places_[ring + (stores - 1 - age) % recent_stores];
      const auto offset =
          static_cast<int64_t>(static_cast<uint64_t>(address) - static_cast<uint64_t>(store.address));
      if (offset >= store.bytes || offset <= -bytes) continue;
      const bool forwards = offset >= 0 && offset + bytes <= store.bytes;
      const double forwarding = inst.type != RegType::Integer ? cpu_.forwarding
                                : store.pointer == pointer    ? cpu_.renamed_forwarding
                                                              : cpu_.integer_forwarding;
      loaded.wait_for(after(moment_of(store), store.masked ? cpu_.masked_forwarding
                                              : forwards   ? forwarding
                                                           : cpu_.failed_forwarding));
      if (!forwards && is_watching(steps_[index])) result_.stalls[inst.block] += 1;
      if (forwards) value = store.value;
      break;
    }
    sources.wait_for(loaded);
    finish(index, steps_[index].def, value, after(sources, latencies_[index]));
  }

  void note_address(uint32_t index, const Inst& inst, const OperandValues& operands, int64_t address) {
    if (notes_[index].access == no_access || watch_ == Watch::Muted) return;
    Access& access = result_.accesses[notes_[index].access];
    // These wrap round no sooner than any buffer ends.
    address %= int64_t{1} << 40U;
    if (watch_ == Watch::Second && watched_ != 0)
      access.strides[function_.loops[watched_].depth] = address - access.address;
    access.address = address;
    if (static_cast<native::Opcode>(inst.opcode) == native::Opcode::Gather)
      access.lane_stride = operands[native::index_operand] % (int64_t{1} << 32U) * inst.scale;
  }

  const native::MachineFunction& function_;
  std::span<const AllocatedInst> steps_;
  std::span<const double> latencies_;
  std::span<const BlockFlow> flow_;
  const Processor& cpu_;
  size_t first_store_;
  std::vector<Place> places_;
  std::vector<size_t> stores_;         // by buffer
  std::vector<uint32_t> first_steps_;  // by block
  std::vector<Note> notes_;            // by step, from its last run
  size_t depths_;
  std::vector<double> growth_;  // by step and depth: how much later it is in each iteration of that loop
  std::vector<uint32_t> log_;   // the places that this iteration has written
  Rehearsal result_;
  uint32_t watched_ = 0;
  Watch watch_ = Watch::None;
  uint64_t clock_ = 0;
  uint64_t began_ = 0;
  uint64_t last_call_ = 0;
  double depth_ = 0;
  double dispatched_ = 0;
  std::vector<double> in_flight_;  // for each instruction of this iteration: when all before it are done
  double share_ = 1;
  int replays_ = 1;  // of the short loops around
};

}  // namespace

Rehearsal rehearse(const native::MachineFunction& function, const native::Allocation& allocation,
                   std::span<const double> latencies, std::span<const BlockFlow> flow,
                   const Processor& processor) {
  return Rehearser(function, allocation, latencies, flow, processor).run();
}

}  // namespace nestsmith::cost
