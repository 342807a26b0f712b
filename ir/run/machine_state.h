#pragma once
// The state of a run of bytecode, and the checks that it makes.
//
// A Domain says what values are. Control flow and addresses see only index(), which is always concrete.
//   Value                                       copied freely; all-zero bytes are a valid one
//   Value known(Type, Scalar)                   a constant or a loop variable
//   int64_t index(Value)                        a subscript, a bound or a condition
//   Value apply(Op, Type, Value, Value, Value)  operands past the operator's arity mean nothing
//   Value convert(Value, Type from, Type to)
//   static int cell_bytes(Type)                 the room that a cell takes, in arguments too
//   Value load<Type>(const void* cells, int64_t cell)
//   void store<Type>(void* cells, int64_t cell, Value)

#include <nestsmith/ir/limits.h>
#include <nestsmith/ir/run/fault_text.h>
#include <nestsmith/ir/run/interpret.h>
#include <nestsmith/ir/run/memory.h>

#include <algorithm>

namespace nestsmith::bytecode {

// Thrown to end a run.
struct Stopped : std::exception {
  explicit Stopped(Fault fault) : fault(std::move(fault)) {}
  Fault fault;
};

// Calls `visit` with each lane in `mask`, in order; or, without Lanes, once.
template <bool Lanes, class Visit>
[[gnu::always_inline]] inline void for_lanes(uint64_t mask, const Visit& visit) {
  if constexpr (Lanes) {
    for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
  } else {
    visit(0);
  }
}

template <class Domain>
class MachineState {
 protected:
  using Value = typename Domain::Value;

  // A register's value in each lane.
  struct View {
    Value* first;
    int lane_bits;
    Value& operator[](int lane) const { return first[lane & lane_bits]; }
  };

  MachineState(const Program& program, Pointers arguments, const InterpretOptions& options, Domain domain)
      : program_(program),
        domain_(std::move(domain)),
        slots_(program.slots),
        memory_(program, arguments, Domain::cell_bytes),
        budget_(options.budget),
        budget_left_(options.budget) {}

  View view(Register reg) { return {&slots_[reg.slot], -static_cast<int>(reg.varying)}; }
  int64_t index(Register reg, int lane = 0) { return domain_.index(view(reg)[lane]); }
  Value known(int64_t number) { return domain_.known(Type::I64, Scalar::of(number)); }

  Storage& buffer_of(const Instruction& at) { return memory_.buffers()[program_.accesses[at.item].buffer]; }

  [[nodiscard]] std::span<const Subscript> subscripts_of(const Access& access) const {
    return {program_.subscripts.data() + access.first_subscript, access.rank};
  }

  // The cell that an instruction without lanes uses.
  [[gnu::always_inline]] int64_t locate(const Instruction& at, bool writes) {
    const Access& access = program_.accesses[at.item];
    uint64_t cell = 0;
    for (const Subscript& subscript : subscripts_of(access)) {
      const uint64_t position = position_of(subscript, index(subscript.base));
      if (position >= static_cast<uint64_t>(subscript.extent)) [[unlikely]] {
        stop_out_of_bounds(at, 0);
      }
      cell = cell * subscript.extent + position;
    }
    if (access.watched) [[unlikely]] {
      watch(at, static_cast<int64_t>(cell), 0, writes);
    }
    return static_cast<int64_t>(cell);
  }

  // Sets cells_ for each live lane.
  [[gnu::noinline]] void locate_lanes(const Instruction& at, bool writes) {
    const Access& access = program_.accesses[at.item];
    const uint64_t lane_stride = buffer_of(at).lane_stride;
    // From the last dimension out. Those that all lanes share cost nothing per lane.
    uint64_t shared = 0;
    uint64_t stride = 1;
    std::array<std::pair<const Subscript*, uint64_t>, limits::rank> varying;  // NOLINT(*-member-init)
    size_t count = 0;
    const auto subscripts = subscripts_of(access);
    for (size_t d = subscripts.size(); d-- > 0; stride *= subscripts[d].extent) {
      const Subscript& subscript = subscripts[d];
      if (subscript.base.varying != 0) {
        varying[count++] = {&subscript, stride};
        continue;
      }
      const uint64_t position = position_of(subscript, index(subscript.base));
      if (position >= static_cast<uint64_t>(subscript.extent)) stop_out_of_bounds(at, first_lane());
      shared += position * stride;
    }
    if (count == 0) for_lanes<true>(mask_, [&](int lane) { cells_[lane] = shared + lane * lane_stride; });
    for (size_t n = 0; n < count; ++n) {
      const Subscript subscript = *varying[n].first;
      const uint64_t step = varying[n].second;
      const Value* base = &slots_[subscript.base.slot];
      for_lanes<true>(mask_, [&](int lane) {
        const uint64_t position = position_of(subscript, domain_.index(base[lane]));
        if (position >= static_cast<uint64_t>(subscript.extent)) stop_out_of_bounds(at, lane);
        cells_[lane] = (n == 0 ? shared + lane * lane_stride : cells_[lane]) + position * step;
      });
    }
    if (access.watched) for_lanes<true>(mask_, [&](int lane) { watch(at, cells_[lane], lane, writes); });
  }

  // Calls visit(buffer, cell, lane) for each cell that the instruction uses.
  template <bool Lanes, class Visit>
  [[gnu::always_inline]] void for_cells(const Instruction& at, bool writes, const Visit& visit) {
    if constexpr (Lanes) {
      locate_lanes(at, writes);
      const Storage buffer = buffer_of(at);
      for_lanes<true>(mask_, [&](int lane) { visit(buffer, cells_[lane], lane); });
    } else {
      visit(buffer_of(at), locate(at, writes), 0);
    }
  }

  void require_written(const Instruction& at, const Storage& buffer, int64_t cell, int lane) {
    if (buffer.marks != nullptr && buffer.marks[cell] != buffer.written) [[unlikely]] {
      stop_unwritten(at, lane);
    }
  }

  void spend(const Instruction& at, int64_t iterations = 1, int lane = 0) {
    budget_left_ -= iterations;
    if (budget_left_ < 0) [[unlikely]] {
      stop_over_budget(at, lane);
    }
  }

  [[nodiscard]] int first_lane() const { return std::countr_zero(mask_); }

  Moment moment(const Instruction& at, int lane) {
    const Site& site = program_.sites[at.site];
    if (!at.lanes || ((mask_ >> static_cast<unsigned>(lane)) & 1U) == 0) lane = mask_ != 0 ? first_lane() : 0;
    Moment result{*site.stmt, {}};
    for (uint32_t i = site.loop; i != no_loop; i = program_.loops[i].parent) {
      result.loops.emplace_back(program_.loops[i].loop->var, index(program_.loops[i].var, lane));
    }
    std::ranges::reverse(result.loops);
    return result;
  }

  [[noreturn, gnu::cold]] void stop_overflow(const Instruction& at, int lane) {
    throw Stopped(overflow_fault(moment(at, lane), *program_.sites[at.site].expr));
  }

  [[noreturn, gnu::cold]] void stop_too_deep(const Instruction& call, int lane) {
    throw Stopped(call_depth_fault(moment(call, lane), program_.functions[call.k].name));
  }

  const Program& program_;
  Domain domain_;
  std::vector<Value> slots_;
  Memory memory_;
  RaceDetector races_;
  uint64_t mask_ = 1;  // the live lanes

 private:
  static uint64_t position_of(const Subscript& subscript, int64_t base) {
    return static_cast<uint64_t>(base) + static_cast<uint64_t>(subscript.offset);
  }

  [[gnu::noinline]] void watch(const Instruction& at, int64_t cell, int lane, bool writes) {
    if (const auto race = races_.record(buffer_of(at), cell, lane, writes)) {
      throw Stopped(
          race_fault(moment(at, lane), touch(at, lane), *program_.loops[race->loop].loop, race->with_write));
    }
  }

  Touch touch(const Instruction& at, int lane) {
    const Site& site = program_.sites[at.site];
    const Access& access = program_.accesses[at.item];
    const bool writes = site.expr == nullptr;
    Touch result{program_.buffers[access.buffer].declared->name,
                 writes ? site.stmt->as<Store>()->indices : site.expr->as<Load>()->indices, writes};
    for (const Subscript& subscript : subscripts_of(access)) {
      result.cell.push_back(static_cast<int64_t>(position_of(subscript, index(subscript.base, lane))));
    }
    return result;
  }

  [[noreturn, gnu::cold, gnu::noinline]] void stop_out_of_bounds(const Instruction& at, int lane) {
    const Layout& layout = program_.buffers[program_.accesses[at.item].buffer];
    throw Stopped(out_of_bounds_fault(moment(at, lane), touch(at, lane), layout.shape));
  }

  [[noreturn, gnu::cold, gnu::noinline]] void stop_unwritten(const Instruction& at, int lane) {
    Touch read = touch(at, lane);
    read.writes = false;
    throw Stopped(unwritten_fault(moment(at, lane), read));
  }

  [[noreturn, gnu::cold, gnu::noinline]] void stop_over_budget(const Instruction& at, int lane) {
    throw Stopped(budget_fault(moment(at, lane), budget_));
  }

  std::array<int64_t, limits::vector_width> cells_{};
  int64_t budget_;
  int64_t budget_left_;
};

}  // namespace nestsmith::bytecode
