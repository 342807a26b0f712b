#include <fmt/core.h>
#include <nestsmith/backends/native/regalloc/allocator.h>
#include <nestsmith/ir/error.h>

#include <bit>

namespace nestsmith::native {
namespace {

// As in LLVM: a register with this many occupants is not worth freeing.
constexpr size_t too_many_occupants = 10;

unsigned lowest_reg(RegSet regs) { return static_cast<unsigned>(std::countr_zero(regs)); }

}  // namespace

Allocator::Allocator(const MachineFunction& function, const RegisterFile& file, bool across_statements,
                     bool evicts_only_lighter)
    : function_(function),
      file_(file),
      evicts_only_lighter_(evicts_only_lighter),
      ranges_(function),
      occupancy_(read_tick(static_cast<uint32_t>(function.code.size()))),
      hints_(function.regs.size()) {
  const auto regs = static_cast<uint32_t>(function.regs.size());
  for (Reg reg = 0; reg < regs && !across_statements; ++reg) {
    if (!ranges_[reg].replaced) ranges_.split_at_statements(reg);
  }
  for (uint32_t range = 0; range < ranges_.size(); ++range) {
    if (!ranges_[range].replaced && (range >= regs || !ranges_[range].summary.local)) enqueue(range);
  }
  scan_instructions();
  initial_ranges_ = queue_.size() + locals_.size();
}

void Allocator::scan_instructions() {
  locals_.reserve(function_.code.size());
  for (auto position = static_cast<uint32_t>(function_.code.size()); position-- > 0;) {
    const Inst& inst = function_.code[position];
    const Clobbers& clobbers = file_.clobbers[inst.clobbers];
    const TickSpan span{clobbers.before_reading ? read_tick(position) : clobber_tick(position),
                        write_tick(position)};
    for (RegSet regs = clobbers.regs; regs != 0; regs &= regs - 1) occupancy_.clobber(lowest_reg(regs), span);

    const LiveRange& written = ranges_[inst.def];
    if (written.replaced || written.span.begin != write_tick(position)) continue;
    if (written.summary.local) locals_.push_back(inst.def);
    const Reg source = inst.uses[inst.traits.accumulates ? 2 : 0];
    const bool ends_here = source != no_reg && ranges_[source].span.end == read_tick(position) + 1;
    if (ends_here && function_.regs[source] == inst.type) {
      hints_[inst.def] = source;
      if (inst.kind == Kind::Copy || !written.summary.local) hints_[source] = inst.def;
    }
  }
}

void Allocator::enqueue(uint32_t range) {
  const TickSpan span = ranges_[range].span;
  queue_.push(uint64_t{span.end - span.begin} << 32U | ~range);
}

uint32_t Allocator::dequeue() {
  if (queue_.empty()) {
    const uint32_t range = locals_.back();
    locals_.pop_back();
    return range;
  }
  const uint32_t range = ~static_cast<uint32_t>(queue_.top());
  queue_.pop();
  return range;
}

const EvictionQuestion* Allocator::resume() {
  while (!queue_.empty() || !locals_.empty()) {
    incoming_ = dequeue();
    if (take_free_register(incoming_)) continue;
    if (pose_question()) return &question_;
    split(incoming_);
  }
  return nullptr;
}

bool Allocator::take_free_register(uint32_t range) {
  const LiveRange& wanted = ranges_[range];
  if (const uint8_t hint = hint_for(wanted); hint != unassigned && occupancy_.is_free(hint, wanted.span)) {
    assign(range, hint);
    return true;
  }
  for (RegSet regs = regs_for(wanted); regs != 0; regs &= regs - 1) {
    if (occupancy_.is_free(lowest_reg(regs), wanted.span)) {
      assign(range, lowest_reg(regs));
      return true;
    }
  }
  return false;
}

void Allocator::assign(uint32_t range, unsigned physical) {
  ranges_[range].physical = static_cast<uint8_t>(physical);
  occupancy_.occupy(physical, ranges_[range].span, range);
}

void Allocator::split(uint32_t range) {
  if (!ranges_[range].splittable())
    throw std::logic_error("an instruction needs more registers than there are");
  const uint32_t first_part = ranges_.size();
  ranges_.split(range);
  for (uint32_t part = first_part; part < ranges_.size(); ++part) enqueue(part);
}

// Gives whether the incoming range may evict them.
bool Allocator::find_occupants(unsigned physical) {
  const LiveRange& incoming = ranges_[incoming_];
  const uint32_t cascade = incoming.cascade != 0 ? incoming.cascade : last_cascade_ + 1;
  occupants_.clear();
  if (occupancy_.is_clobbered(physical, incoming.span)) return false;
  return occupancy_.for_each_tenant(physical, incoming.span, [&](uint32_t range) {
    const LiveRange& tenant = ranges_[range];
    if (evicts_only_lighter_ && tenant.summary.weight >= incoming.summary.weight) return false;
    if (std::ranges::find(occupants_, range) != occupants_.end()) return true;
    occupants_.push_back(range);
    // A range that cannot be split must have a register, and is never evicted from it.
    return tenant.splittable() && (tenant.cascade < cascade || !incoming.splittable()) &&
           occupants_.size() < too_many_occupants;
  });
}

bool Allocator::pose_question() {
  const LiveRange& incoming = ranges_[incoming_];
  candidates_.resize(max_physical_regs);
  size_t count = 0;
  bool any_legal = false;
  for (RegSet regs = regs_for(incoming); regs != 0; regs &= regs - 1) {
    EvictionCandidate& candidate = candidates_[count++];
    candidate.legal = find_occupants(lowest_reg(regs));
    candidate.is_hint = hint_for(incoming) == lowest_reg(regs);
    candidate.broken_hints = 0;
    candidate.occupants.clear();
    if (!candidate.legal) continue;
    any_legal = true;
    for (const uint32_t range : occupants_) {
      candidate.occupants.push_back(ranges_[range].summary);
      if (hint_for(ranges_[range]) == lowest_reg(regs)) ++candidate.broken_hints;
    }
  }
  question_ = {
      .incoming = incoming.summary,
      .candidates = std::span(candidates_).first(count),
      .may_decline = incoming.splittable(),
      .progress = static_cast<float>(queue_.size() + locals_.size()) / static_cast<float>(initial_ranges_)};
  return any_legal;
}

void Allocator::answer(size_t choice) {
  if (!question_.allows(choice)) {
    throw Error(fmt::format("the eviction advisor answered {}, which the question does not allow", choice));
  }
  if (choice == question_.decline()) {
    split(incoming_);
    return;
  }
  LiveRange& incoming = ranges_[incoming_];
  RegSet regs = regs_for(incoming);
  for (size_t skipped = 0; skipped < choice; ++skipped) regs &= regs - 1;
  const unsigned physical = lowest_reg(regs);
  find_occupants(physical);
  if (incoming.cascade == 0) incoming.cascade = ++last_cascade_;
  for (const uint32_t range : occupants_) {
    LiveRange& evicted = ranges_[range];
    occupancy_.vacate(physical, evicted.span, range);
    evicted.physical = unassigned;
    evicted.cascade = std::max(evicted.cascade, incoming.cascade);
    enqueue(range);
  }
  assign(incoming_, physical);
}

Allocation allocate(const MachineFunction& function, const RegisterFile& file, bool across_statements,
                    EvictionAdvisor& advisor) {
  Allocator allocator(function, file, across_statements, advisor.evicts_only_lighter());
  while (const EvictionQuestion* question = allocator.resume()) allocator.answer(advisor.choose(*question));
  return allocator.result();
}

}  // namespace nestsmith::native
