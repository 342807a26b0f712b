#include <nestsmith/backends/native/regalloc/ranges.h>

#include <functional>
#include <limits>
#include <ranges>
#include <tuple>

namespace nestsmith::native {
namespace {

// Added to each length, so that short ranges are told apart by their uses rather than by chance gaps.
constexpr float length_bias = 25;
constexpr float constant_discount = 0.5F;

void weigh(LiveRange& range) {
  RangeSummary& summary = range.summary;
  summary.length = position_of(range.span.end - 1) - position_of(range.span.begin);
  summary.weight = (summary.reads + summary.writes) / (static_cast<float>(summary.length) + length_bias);
  if (summary.rematerializable) summary.weight *= constant_discount;
  if (!range.splittable()) summary.weight = std::numeric_limits<float>::infinity();
}

// Each register that the instruction mentions, once.
template <class Visit>
void for_each_reg(const Inst& inst, const Visit& visit) {
  for (const auto* use = inst.uses.begin(); use != inst.uses.end(); ++use) {
    if (*use != no_reg && *use != inst.def && std::find(inst.uses.begin(), use, *use) == use) visit(*use);
  }
  if (inst.def != no_reg) visit(inst.def);
}

void count_reference(RangeSummary& summary, Reg reg, const Inst& inst, float frequency) {
  ++summary.references;
  if (inst.def == reg) summary.writes += frequency;
  if (inst.def != reg || inst.reads(reg)) summary.reads += frequency;
}

// Also drops the constants that their repeats replace.
std::vector<AllocatedInst> merge_edits(std::span<const AllocatedInst> code,
                                       std::vector<AllocatedInst> edits) {
  std::ranges::sort(edits, {}, [](const AllocatedInst& edit) {
    return std::tuple(edit.inst, edit.block, edit.action != Action::Spill, edit.def);
  });

  std::vector<AllocatedInst> merged;
  merged.reserve(code.size() + edits.size());
  auto edit = edits.begin();
  for (uint32_t position = 0; position <= code.size(); ++position) {
    for (; edit != edits.end() && edit->inst == position; ++edit) {
      merged.push_back(*edit);
      if (edit->action == Action::Rematerialize) merged.back().inst = edit->frame_offset;
    }
    if (position < code.size() && code[position].action == Action::Run) {
      merged.push_back(code[position]);
    }
  }
  return merged;
}

}  // namespace

LiveRanges::LiveRanges(const MachineFunction& function) : function_(function), ranges_(function.regs.size()) {
  for (const Inst& inst : function.code) {
    const float frequency = function.blocks[inst.block].frequency;
    for_each_reg(inst, [&](Reg reg) { count_reference(ranges_[reg].summary, reg, inst, frequency); });
  }
  const std::vector<Lifetime> lifetimes = lifetimes_in(function);
  for (Reg reg = 0; reg < ranges_.size(); ++reg) {
    LiveRange& range = ranges_[reg];
    range.replaced = range.summary.references == 0;
    if (range.replaced) continue;
    range.reg = reg;
    range.span = {lifetimes[reg].begin, lifetimes[reg].end};
    const Inst& first = function.code[position_of(range.span.begin)];
    range.summary.local = first.block == function.code[position_of(range.span.end - 1)].block;
    range.summary.rematerializable = first.kind == Kind::Constant && lifetimes[reg].writes == 1;
    weigh(range);
  }
}

void LiveRanges::index_references() {
  std::vector<uint32_t> next(ranges_.size());
  uint32_t count = 0;
  for (Reg reg = 0; reg < ranges_.size(); ++reg) {
    next[reg] = ranges_[reg].first_reference = count;
    count += ranges_[reg].summary.references;
  }
  references_.resize(count);
  for (uint32_t position = 0; position < function_.code.size(); ++position) {
    const Inst& inst = function_.code[position];
    for_each_reg(inst, [&](Reg reg) { references_[next[reg]++] = position; });
    if (inst.clobbers != 0) calls_.push_back(position);
  }
}

LiveRanges::Positions LiveRanges::references_of(const LiveRange& range) const {
  return Positions(references_).subspan(range.first_reference, range.summary.references);
}

LiveRanges::Positions LiveRanges::retire(uint32_t range) {
  if (references_.empty()) index_references();
  LiveRange& retired = ranges_[range];
  retired.replaced = true;
  const bool drops_definition = retired.summary.rematerializable && range == retired.reg;
  return references_of(retired).subspan(drops_definition ? 1 : 0);
}

void LiveRanges::add_part(uint32_t parent, Positions references, uint32_t loop) {
  const Reg reg = ranges_[parent].reg;
  LiveRange part{.reg = reg,
                 .first_reference = static_cast<uint32_t>(references.data() - references_.data()),
                 .loop = loop,
                 .summary = {.splits = static_cast<uint8_t>(ranges_[parent].summary.splits + 1),
                             .local = loop == 0,
                             .rematerializable = ranges_[parent].summary.rematerializable}};
  for (const uint32_t position : references) {
    const Inst& inst = function_.code[position];
    count_reference(part.summary, reg, inst, function_.blocks[inst.block].frequency);
  }
  if (loop != 0) {
    part.span = {read_tick(function_.begin_of(loop)), read_tick(function_.end_of(loop))};
  } else {
    const uint32_t first = references.front();
    const uint32_t last = references.back();
    part.span = {function_.code[first].reads(reg) ? read_tick(first) : write_tick(first),
                 (function_.code[last].def == reg ? write_tick(last) : read_tick(last)) + 1};
  }
  weigh(part);
  ranges_.push_back(part);
}

template <class Together>
void LiveRanges::split_into_runs(uint32_t range, Positions references, const Together& together) {
  while (!references.empty()) {
    size_t count = 1;
    while (count < references.size() && together(references[count - 1], references[count])) ++count;
    add_part(range, references.first(count), 0);
    references = references.subspan(count);
  }
}

void LiveRanges::split(uint32_t range) {
  const Positions references = retire(range);
  if (ranges_[range].summary.local) {
    split_in_block(range, references);
  } else {
    split_at_loops(range, references);
  }
}

void LiveRanges::split_at_statements(uint32_t range) {
  const LiveRange& whole = ranges_[range];
  const auto together = [&](uint32_t a, uint32_t b) {
    return function_.code[a].block == function_.code[b].block &&
           function_.code[a].statement == function_.code[b].statement;
  };
  if (together(position_of(whole.span.begin), position_of(whole.span.end - 1))) return;
  split_into_runs(range, retire(range), together);
}

// Around the calls, if there are any; otherwise at the widest gap near the middle.
void LiveRanges::split_in_block(uint32_t range, Positions references) {
  const auto no_call_between = [&](uint32_t a, uint32_t b) {
    const auto call = std::ranges::upper_bound(calls_, a);
    return call == calls_.end() || *call >= b;
  };
  const auto first_cut = std::ranges::adjacent_find(references, std::not_fn(no_call_between));
  if (references.size() == 1 || first_cut != references.end()) {
    split_into_runs(range, references, no_call_between);
    return;
  }
  const size_t margin = references.size() / 8;
  const auto gap_before = [&](size_t i) { return references[i] - references[i - 1]; };
  size_t cut = (references.size() + 1) / 2;
  for (size_t i = 1 + margin; i < references.size() - margin; ++i) {
    if (gap_before(i) > gap_before(cut)) cut = i;
  }
  add_part(range, references.first(cut), 0);
  add_part(range, references.subspan(cut), 0);
}

// One part for each loop directly inside the range, and one for each of its other blocks.
void LiveRanges::split_at_loops(uint32_t range, Positions references) {
  const LiveRange& whole = ranges_[range];
  const uint32_t home = whole.loop != 0 ? whole.loop : function_.loop_at(position_of(whole.span.begin));
  while (!references.empty()) {
    const uint32_t block = function_.code[references.front()].block;
    uint32_t loop = function_.blocks[block].loop;
    loop = loop == home ? 0 : function_.ancestor(loop, function_.loops[home].depth + 1);
    const auto end = std::ranges::find_if(references, [&](uint32_t position) {
      return loop != 0 ? position >= function_.end_of(loop) : function_.code[position].block != block;
    });
    add_part(range, {references.begin(), end}, loop);
    references = {end, references.end()};
  }
}

// Until they are merged into the code, edits hold in `inst` the position that they precede.
void LiveRanges::add_spill_code(const LiveRange& range, uint32_t frame_offset,
                                std::vector<AllocatedInst>& edits) const {
  const Positions references = references_of(range);
  const MachineLoop& loop = function_.loops[range.loop];
  const bool covers_loop = range.loop != 0;
  const uint32_t block = function_.code[references.front()].block;
  AllocatedInst edit{.type = function_.regs[range.reg],
                     .def = range.physical,
                     .uses = {range.physical},
                     .frame_offset = frame_offset};

  if (const uint32_t first = position_of(range.span.begin); range.span.begin == read_tick(first)) {
    edit.action = range.summary.rematerializable ? Action::Rematerialize : Action::Reload;
    edit.inst = first;
    edit.block = covers_loop ? loop.header - 1 : block;
    edits.push_back(edit);
  }
  const auto backwards = std::views::reverse(references);
  const auto last_write = std::ranges::find_if(
      backwards, [&](uint32_t position) { return function_.code[position].def == range.reg; });
  if (last_write != backwards.end() && range.span.end < ranges_[range.reg].span.end) {
    edit.action = Action::Spill;
    edit.inst = covers_loop ? function_.end_of(range.loop) : *last_write + 1;
    edit.block = covers_loop ? loop.exit : block;
    edits.push_back(edit);
  }
}

Allocation LiveRanges::rewrite(const RegisterFile& file) const {
  Allocation result;
  result.code.resize(function_.code.size());
  for (uint32_t position = 0; position < function_.code.size(); ++position) {
    const Inst& inst = function_.code[position];
    AllocatedInst& step = result.code[position];
    step = {.type = inst.type, .def = ranges_[inst.def].physical, .inst = position, .block = inst.block};
    for (size_t i = 0; i < max_operands; ++i) step.uses[i] = ranges_[inst.uses[i]].physical;
  }
  const size_t regs = function_.regs.size();
  if (references_.empty()) return result;

  // By register: its slot, or the position of the constant to repeat.
  std::vector<uint32_t> homes(regs);
  for (Reg reg = 1; reg < regs; ++reg) {
    const LiveRange& whole = ranges_[reg];
    if (!whole.replaced || whole.summary.references == 0) continue;
    if (whole.summary.rematerializable) {
      homes[reg] = position_of(whole.span.begin);
      result.code[homes[reg]].action = Action::Rematerialize;  // marks it to be dropped
    } else {
      const uint32_t bytes = file.spill_bytes[static_cast<size_t>(function_.regs[reg])];
      homes[reg] = (result.frame_bytes + bytes - 1) / bytes * bytes;
      result.frame_bytes = homes[reg] + bytes;
    }
  }

  std::vector<AllocatedInst> edits;
  for (const LiveRange& part : std::span(ranges_).subspan(regs)) {
    if (part.replaced) continue;
    for (const uint32_t position : references_of(part)) {
      const Inst& inst = function_.code[position];
      AllocatedInst& step = result.code[position];
      if (inst.def == part.reg) step.def = part.physical;
      for (size_t i = 0; i < max_operands; ++i) {
        if (inst.uses[i] == part.reg) step.uses[i] = part.physical;
      }
    }
    add_spill_code(part, homes[part.reg], edits);
  }
  result.code = merge_edits(result.code, std::move(edits));
  return result;
}

}  // namespace nestsmith::native
