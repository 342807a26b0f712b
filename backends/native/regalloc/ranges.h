#pragma once
// Live ranges, and how they are split.
//
// Each virtual register starts as one range. Once split, it lives in a frame slot, and its ranges are the
// stretches for which it visits a register: a whole loop, or part of a block. Such a range loads the slot on
// entry, and stores to it what it has changed. A constant is repeated instead, and needs no slot.

#include <nestsmith/backends/native/advisor.h>
#include <nestsmith/backends/native/mir/lifetime.h>
#include <nestsmith/backends/native/regalloc/allocation.h>
#include <nestsmith/backends/native/regalloc/occupancy.h>

namespace nestsmith::native {

constexpr uint8_t unassigned = 0xff;

struct LiveRange {
  Reg reg = no_reg;
  TickSpan span;
  uint32_t first_reference = 0;  // if it came from a split
  uint32_t loop = 0;             // the loop that it covers, if it came from a split
  uint32_t cascade = 0;          // it may be evicted only by a range with a higher one
  uint8_t physical = unassigned;
  bool replaced = false;
  RangeSummary summary;

  [[nodiscard]] bool splittable() const { return summary.references > 1 || loop != 0; }
};

class LiveRanges {
 public:
  // Range r is the whole of register r; one without references is `replaced` from the start.
  explicit LiveRanges(const MachineFunction& function);

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(ranges_.size()); }
  LiveRange& operator[](uint32_t range) { return ranges_[range]; }
  const LiveRange& operator[](uint32_t range) const { return ranges_[range]; }

  // Each replaces a range with shorter ones, which it appends.
  void split(uint32_t range);
  void split_at_statements(uint32_t range);

  // The allocated code, once every range that is not replaced has a register.
  [[nodiscard]] Allocation rewrite(const RegisterFile& file) const;

 private:
  using Positions = std::span<const uint32_t>;

  void index_references();
  [[nodiscard]] Positions references_of(const LiveRange& range) const;
  // Marks the range as replaced, and gives the references that its parts must cover.
  Positions retire(uint32_t range);
  template <class Together>
  void split_into_runs(uint32_t range, Positions references, const Together& together);
  void split_in_block(uint32_t range, Positions references);
  void split_at_loops(uint32_t range, Positions references);
  void add_part(uint32_t parent, Positions references, uint32_t loop);
  void add_spill_code(const LiveRange& range, uint32_t frame_offset, std::vector<AllocatedInst>& edits) const;

  const MachineFunction& function_;
  std::vector<LiveRange> ranges_;
  std::vector<uint32_t> references_;  // the positions that mention each register, built at the first split
  std::vector<uint32_t> calls_;       // the positions that clobber registers, likewise
};

}  // namespace nestsmith::native
