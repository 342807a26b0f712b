// Promotion of cells to variables. Buffers never overlap, so one buffer's accesses tell the whole story: if
// they share their address registers, then displacements alone decide which of them touch the same bytes.

#include <nestsmith/backends/native/mir/passes.h>

#include <algorithm>
#include <span>

namespace nestsmith::native {
namespace {

// More would not fit in registers anyway.
constexpr size_t max_promoted_cells = 40;
constexpr uint8_t never_stored = 0xff;

class Promotion {
 public:
  explicit Promotion(MachineFunction& function) : function_(function), written_at_(function.regs.size()) {}

  void run() {
    // Each key is a buffer and then a position.
    std::vector<uint64_t> keys;
    for (uint32_t position = 0; position < function_.code.size(); ++position) {
      const Inst& inst = function_.code[position];
      written_at_[inst.def] = position;
      if ((inst.touches_memory() || inst.kind == Kind::Declare) && inst.target != volatile_buffer) {
        keys.push_back(uint64_t{inst.target} << 32U | position);
      }
    }
    std::ranges::sort(keys);
    std::vector<uint32_t> positions;
    for (size_t next = 0; next < keys.size();) {
      positions.clear();
      for (const uint64_t buffer = keys[next] >> 32U; next < keys.size() && keys[next] >> 32U == buffer;
           ++next) {
        positions.push_back(static_cast<uint32_t>(keys[next]));
      }
      promote_buffer(positions);
    }
    if (!changed_) return;
    // Stores at the exit of a loop come before the block's own code, and loads in a preheader after it.
    function_.code.insert(function_.code.begin(), at_block_start_.begin(), at_block_start_.end());
    function_.code.insert(function_.code.end(), at_block_end_.begin(), at_block_end_.end());
    function_.lay_out();
  }

 private:
  using Accesses = std::span<const uint32_t>;

  struct Cell {
    Inst first;  // its first access
    uint8_t safe_depth;
    uint8_t store_depth = never_stored;  // the least safe depth of its stores
    Reg variable = no_reg;

    [[nodiscard]] bool stored() const { return store_depth != never_stored; }
  };

  void promote_buffer(Accesses accesses) {
    uint32_t start = 0;
    if (const Inst& declaration = function_.code[accesses.front()]; declaration.kind == Kind::Declare) {
      start = accesses.front() + 1;
      accesses = accesses.subspan(1);
      if (accesses.empty() || promote_for_life(accesses, declaration)) return;
    }
    for (size_t next = 0; next < accesses.size();) {
      next += promote_around_first(accesses.subspan(next), next > 0 ? accesses[next - 1] + 1 : start);
    }
  }

  bool promote_for_life(Accesses accesses, const Inst& declaration) {
    const Inst& first = function_.code[accesses.front()];
    if (first.uses[base_operand] != no_reg || first.uses[index_operand] != no_reg) return false;
    if (!find_cells(accesses)) return false;
    // A cell that is not stored at once needs a first value, so that its variable lives from the declaration.
    for (Cell& cell : cells_) {
      cell.variable = function_.new_reg(cell.first.type);
      if (cell.first.kind == Kind::Store && cell.first.block == declaration.block) continue;
      at_block_start_.push_back({.kind = Kind::Constant,
                                 .type = cell.first.type,
                                 .def = cell.variable,
                                 .block = declaration.block});
    }
    replace(accesses);
    return true;
  }

  // Tries the loops around the first access that begin at `start` or later, from the outside in.
  // Gives the number of accesses dealt with.
  size_t promote_around_first(Accesses accesses, uint32_t start) {
    const uint32_t innermost = function_.loop_at(accesses.front());
    const Inst& first = function_.code[accesses.front()];
    if (!first.traits.moves_cell || innermost == 0 || !fixed_in(first, innermost)) return 1;
    for (uint32_t depth = 1; depth <= function_.loops[innermost].depth; ++depth) {
      const uint32_t loop = function_.ancestor(innermost, depth);
      if (function_.begin_of(loop) < start) continue;
      const Accesses inside(accesses.begin(), std::ranges::lower_bound(accesses, function_.end_of(loop)));
      if (promote_across(inside, loop)) return inside.size();
    }
    return 1;
  }

  bool promote_across(Accesses accesses, uint32_t loop) {
    if (!fixed_in(function_.code[accesses.front()], loop) || !find_cells(accesses)) return false;
    const MachineLoop& shape = function_.loops[loop];
    const auto movable = [&](const Cell& cell) {
      // A cell that this thread might not store to may be another thread's.
      const bool might_race =
          function_.kind == FunctionKind::Share && cell.stored() && cell.store_depth >= shape.depth;
      return cell.safe_depth < shape.depth && fixed_in(cell.first, loop) && !might_race;
    };
    if (!std::ranges::all_of(cells_, movable) || std::ranges::none_of(cells_, &Cell::stored)) return false;
    for (Cell& cell : cells_) {
      cell.variable = function_.new_reg(cell.first.type);
      at_block_end_.push_back(moved(cell, Kind::Load, shape.header - 1));
      if (cell.stored()) at_block_start_.push_back(moved(cell, Kind::Store, shape.exit));
    }
    replace(accesses);
    return true;
  }

  static Inst moved(const Cell& cell, Kind kind, uint32_t block) {
    Inst inst = cell.first;
    inst.kind = kind;
    inst.block = block;
    inst.def = kind == Kind::Load ? cell.variable : no_reg;
    inst.uses[0] = kind == Kind::Load ? no_reg : cell.variable;
    return inst;
  }

  [[nodiscard]] bool fixed_in(const Inst& access, uint32_t loop) const {
    return std::ranges::all_of(std::array{mask_operand, base_operand, index_operand}, [&](size_t operand) {
      const Reg reg = access.uses[operand];
      return reg == no_reg || written_at_[reg] < function_.begin_of(loop);
    });
  }

  // Fails if two accesses might overlap without being to the same cell.
  bool find_cells(Accesses accesses) {
    cells_.clear();
    const Inst& first = function_.code[accesses.front()];
    for (const uint32_t position : accesses) {
      const Inst& access = function_.code[position];
      if (!access.traits.moves_cell || access.uses[base_operand] != first.uses[base_operand] ||
          access.uses[index_operand] != first.uses[index_operand] || access.scale != first.scale) {
        return false;
      }
      Cell* cell = overlapping(access);
      if (cell == nullptr) {
        if (cells_.size() == max_promoted_cells) return false;
        cell = &cells_.emplace_back(Cell{access, access.safe_depth});
      }
      if (cell->first.disp != access.disp || cell->first.bytes != access.bytes ||
          cell->first.type != access.type || cell->first.uses[mask_operand] != access.uses[mask_operand]) {
        return false;
      }
      cell->safe_depth = std::min(cell->safe_depth, access.safe_depth);
      if (access.kind == Kind::Store) cell->store_depth = std::min(cell->store_depth, access.safe_depth);
    }
    return true;
  }

  Cell* overlapping(const Inst& access) {
    const auto found = std::ranges::find_if(cells_, [&](const Cell& cell) {
      const int64_t distance = int64_t{access.disp} - cell.first.disp;
      return distance < cell.first.bytes && -distance < access.bytes;
    });
    return found != cells_.end() ? &*found : nullptr;
  }

  void replace(Accesses accesses) {
    changed_ = true;
    for (const uint32_t position : accesses) {
      Inst& access = function_.code[position];
      const Reg variable = overlapping(access)->variable;
      const bool loads = access.kind == Kind::Load;
      access = {.kind = Kind::Copy,
                .type = access.type,
                .uses = {loads ? variable : access.uses[0]},
                .def = loads ? access.def : variable,
                .block = access.block,
                .statement = access.statement};
    }
  }

  MachineFunction& function_;
  std::vector<uint32_t> written_at_;  // each register's last write
  std::vector<Cell> cells_;
  std::vector<Inst> at_block_start_;
  std::vector<Inst> at_block_end_;
  bool changed_ = false;
};

}  // namespace

void promote_cells(MachineFunction& function) { Promotion(function).run(); }

}  // namespace nestsmith::native
