#include <nestsmith/backends/native/mir/builder.h>
#include <nestsmith/ir/hash.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

namespace nestsmith::native {
namespace {

constexpr size_t usual_instructions = 256;
constexpr float highest_frequency = 1e30F;
constexpr float coldest_in_line = 0.2F;  // the probability of an arm
// Tables are few, but for generated kernels; there an old one may be stored twice.
constexpr ptrdiff_t tables_searched = 64;

// The fields before `target` say what an instruction computes, and have no padding.
using Meaning = std::array<uint64_t, offsetof(Inst, target) / sizeof(uint64_t)>;
static_assert(sizeof(Meaning) == 40 && sizeof(Traits) == 1);

Meaning meaning_of(const Inst& inst) {
  Meaning meaning;
  std::memcpy(meaning.data(), &inst, sizeof meaning);
  return meaning;
}

uint32_t hash_of(const Meaning& meaning) {
  uint64_t hash = 0;
  for (const uint64_t word : meaning) hash = std::rotl(hash, 23) + word * 0x9e3779b97f4a7c15U;
  return static_cast<uint32_t>(scramble(hash));
}

}  // namespace

Builder::Builder(Reuse reuse) : reuse_(reuse), known_(usual_instructions) {
  function_.code.reserve(usual_instructions);
  function_.regs.reserve(usual_instructions);
  function_.blocks.reserve(usual_instructions / 8);
  origins_.reserve(usual_instructions);
  function_.code.push_back({.kind = Kind::Removed});
}

uint32_t Builder::append(const Inst& inst, uint32_t at_depth) {
  Inst& added = function_.code.emplace_back(inst);
  added.statement = statement_;
  added.block = at_depth < depth() ? function_.loops[open_loops_[at_depth].loop].header - 1
                                   : static_cast<uint32_t>(function_.blocks.size() - 1);
  return static_cast<uint32_t>(function_.code.size() - 1);
}

Reg Builder::new_reg(RegType type, uint32_t inst, uint32_t at_depth) {
  origins_.push_back({inst, at_depth});
  return function_.new_reg(type);
}

Reg Builder::define(const Inst& inst, uint32_t at_depth) {
  const uint32_t index = append(inst, at_depth);
  return function_.code[index].def = new_reg(inst.type, index, at_depth);
}

Builder::Known& Builder::find(const Inst& inst) {
  if (++known_count_ * 2 > known_.size()) grow_known();
  const Meaning meaning = meaning_of(inst);
  const uint32_t hash = hash_of(meaning);
  for (size_t slot = hash;; ++slot) {
    Known& known = known_[slot & (known_.size() - 1)];
    if (known.inst == 0) {
      known.hash = hash;
      return known;
    }
    if (known.hash == hash && meaning_of(function_.code[known.inst]) == meaning) {
      --known_count_;
      return known;
    }
  }
}

void Builder::grow_known() {
  const std::vector<Known> old = std::exchange(known_, std::vector<Known>(known_.size() * 2));
  known_count_ = 1;
  for (const Known& known : old) {
    if (!at_hand(known)) continue;
    size_t slot = known.hash;
    while (known_[slot & (known_.size() - 1)].inst != 0) ++slot;
    known_[slot & (known_.size() - 1)] = known;
    ++known_count_;
  }
}

Reg Builder::reused(const Inst& inst, uint32_t min_depth, Reuse reuse) {
  uint32_t at_depth = reuse.hoists ? min_depth : depth();
  for (const Reg use : inst.uses) at_depth = std::max(at_depth, depth_of(use));
  if (!reuse.shares) return define(inst, at_depth);
  Known& known = find(inst);
  if (at_hand(known)) return known.value;
  known.value = define(inst, at_depth);
  known.inst = origins_[known.value].inst;
  known.region = at_depth < depth() ? open_loops_[at_depth].outer_region : region_;
  return known.value;
}

Reg Builder::value(Inst inst) {
  if (inst.kind == Kind::Constant) return reused(inst, 0, {true, true});
  if (reuse_.shares && inst.traits.commutes && inst.uses[1] != no_reg && inst.uses[1] < inst.uses[0]) {
    std::swap(inst.uses[0], inst.uses[1]);
  }
  return reused(inst, 0, reuse_);
}

void Builder::set_address(Inst& inst, const Address& address) const {
  inst.target = address.buffer;
  inst.uses[base_operand] = address.base;
  inst.uses[index_operand] = address.index;
  inst.scale = address.scale;
  inst.disp = address.disp;
  // Loads are equal only if they see the same version of the same buffer.
  inst.imm = static_cast<int64_t>(uint64_t{address.buffer} << 32U | buffers_[address.buffer].version);
  uint32_t safe_depth = 0;
  if (address.safety == Safety::AfterCheck) {
    safe_depth = depth();
  } else if (address.safety == Safety::WhenReached && !open_ifs_.empty()) {
    safe_depth = open_ifs_.back().depth;
  }
  inst.safe_depth = static_cast<uint8_t>(safe_depth);
}

Reg Builder::load(Inst inst, const Address& address) {
  inst.kind = Kind::Load;
  set_address(inst, address);
  if (address.buffer == volatile_buffer) return define(inst, depth());
  return reused(inst, std::max<uint32_t>(inst.safe_depth, buffers_[address.buffer].store_depth), reuse_);
}

void Builder::store(Inst inst, const Address& address) {
  ++buffers_[address.buffer].version;
  inst.kind = Kind::Store;
  set_address(inst, address);
  effect(inst);
  if (!reuse_.shares || address.buffer == volatile_buffer || !inst.traits.moves_cell) return;

  // A load of this cell would give what was stored. That load is kept only as a key.
  inst.kind = Kind::Load;
  const Reg stored = std::exchange(inst.uses[0], no_reg);
  Known& known = find(inst);
  known = {append(inst, depth()), stored, region_, known.hash};
}

void Builder::check(const Inst& inst) {
  if (!reuse_.shares) {
    effect(inst);
  } else if (Known& known = find(inst); !at_hand(known)) {
    known = {append(inst, depth()), no_reg, region_, known.hash};
  }
}

Reg Builder::shared_call(uint32_t function, const std::array<Reg, max_operands>& operands,
                         const std::function<Reg()>& make) {
  if (!reuse_.shares) return make();
  // A load without a result is only a key, and no load of the volatile buffer is another's.
  const Inst key{.kind = Kind::Load, .uses = operands, .imm = function};
  if (const Known& known = find(key); at_hand(known)) return known.value;
  const Reg result = make();
  Known& known = find(key);
  known = {append(key, depth()), result, region_, known.hash};
  return result;
}

int64_t Builder::table(const LaneTable& lanes) {
  auto& tables = function_.tables;
  const auto found =
      std::find(tables.end() - std::min(std::ssize(tables), tables_searched), tables.end(), lanes);
  if (found != tables.end()) return found - tables.begin();
  tables.push_back(lanes);
  return std::ssize(tables) - 1;
}

Reg Builder::variable(RegType type) { return new_reg(type, 0, depth()); }

Reg Builder::variable_from(Reg value) {
  const Reg result = variable(type_of(value));
  assign(result, value);
  return result;
}

void Builder::assign(Reg variable, Reg value) {
  effect({.kind = Kind::Copy, .type = type_of(variable), .uses = {value}, .def = variable});
}

Reg Builder::read(Reg variable) {
  return define({.kind = Kind::Copy, .type = type_of(variable), .uses = {variable}}, depth());
}

uint32_t Builder::new_buffer(int64_t bytes) {
  buffers_.emplace_back();
  const auto buffer = static_cast<uint32_t>(function_.buffer_bytes.size());
  function_.buffer_bytes.push_back(bytes);
  will_store(buffer);
  return buffer;
}

void Builder::will_store(uint32_t buffer) {
  BufferState& state = buffers_[buffer];
  if (state.store_depth == depth()) return;
  ++state.version;
  state.store_depth = depth();
  stored_.push_back(buffer);
}

uint32_t Builder::open_block(float frequency) {
  function_.blocks.push_back(
      {.loop = open_loops_.empty() ? 0 : open_loops_.back().loop, .frequency = frequency, .cold = cold_});
  return static_cast<uint32_t>(function_.blocks.size() - 1);
}

void Builder::open_region() {
  region_ = static_cast<uint32_t>(region_open_.size());
  region_open_.push_back(true);
}

void Builder::close_region(uint32_t outer) { region_open_[std::exchange(region_, outer)] = false; }

void Builder::open_if(const Inst& skip, float probability) {
  open_ifs_.push_back({append(skip, depth()), region_, depth(), frequency(), probability, cold_});
  cold_ |= probability < coldest_in_line;
  open_block(frequency() * probability);
  open_region();
}

void Builder::open_else() {
  OpenIf& open = open_ifs_.back();
  const uint32_t skip = std::exchange(open.branch, append({.kind = Kind::Jump}, depth()));
  cold_ = open.in_cold_code || 1 - open.probability < coldest_in_line;
  function_.code[skip].target = open_block(open.frequency * (1 - open.probability));
  close_region(open.outer_region);
  open_region();
}

void Builder::close_if() {
  const OpenIf open = open_ifs_.back();
  open_ifs_.pop_back();
  cold_ = open.in_cold_code;
  function_.code[open.branch].target = open_block(open.frequency);
  close_region(open.outer_region);
}

void Builder::open_loop(float trips) {
  const uint32_t parent = function_.blocks.back().loop;
  function_.loops[parent].innermost = false;
  open_loops_.push_back({static_cast<uint32_t>(function_.loops.size()), region_, stored_.size()});
  const uint32_t header = open_block(std::min(frequency() * trips, highest_frequency));
  function_.loops.push_back({.parent = parent, .depth = depth(), .header = header});
  open_region();
}

Reg Builder::counter(Reg initial) {
  const Reg result = variable(type_of(initial));
  append({.kind = Kind::Copy, .type = type_of(initial), .uses = {initial}, .def = result}, depth() - 1);
  return result;
}

void Builder::close_loop(const Inst& repeat) {
  const OpenLoop open = open_loops_.back();
  MachineLoop& loop = function_.loops[open.loop];
  function_.code[append(repeat, depth())].target = loop.header;
  open_loops_.pop_back();
  loop.exit = open_block(function_.blocks[loop.header - 1].frequency);
  close_region(open.outer_region);
  for (; stored_.size() > open.first_stored; stored_.pop_back())
    buffers_[stored_.back()].store_depth = depth();
}

MachineFunction Builder::finish(FunctionKind kind) && {
  function_.kind = kind;
  std::vector<uint8_t> used(function_.regs.size());
  for (const Reg value : kept_) used[value] = 1;
  for (size_t index = function_.code.size(); index-- > 0;) {
    Inst& inst = function_.code[index];
    const bool is_value = inst.def != no_reg ? origins_[inst.def].inst != 0 : inst.kind == Kind::Load;
    if (is_value && (inst.def == no_reg || used[inst.def] == 0)) {
      inst.kind = Kind::Removed;
    } else {
      for (const Reg use : inst.uses) used[use] = 1;
    }
  }
  function_.lay_out();
  return std::move(function_);
}

}  // namespace nestsmith::native
