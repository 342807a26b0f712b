#pragma once
// A priority-based register allocator with eviction and splitting, after LLVM's greedy one.
//
// Long ranges are placed first. One that finds no free register may evict the occupants of one, which wait
// their turn again, or else it is split. Evicted ranges take their evictor's cascade number, and only a
// higher number may evict them, so whatever the answers are, allocation ends.

#include <nestsmith/backends/native/regalloc/ranges.h>

#include <queue>

namespace nestsmith::native {

class Allocator {
 public:
  // Without `across_statements`, a value is in memory from one statement to the next.
  Allocator(const MachineFunction& function, const RegisterFile& file, bool across_statements,
            bool evicts_only_lighter = false);

  // Allocates until there is a question, which must be answered before the next call. Null means done.
  const EvictionQuestion* resume();
  // Throws Error if the question does not allow it.
  void answer(size_t choice);
  [[nodiscard]] Allocation result() const { return ranges_.rewrite(file_); }

 private:
  void scan_instructions();
  void enqueue(uint32_t range);
  uint32_t dequeue();
  [[nodiscard]] RegSet regs_for(const LiveRange& range) const {
    return file_.regs_for(function_.regs[range.reg]);
  }
  [[nodiscard]] uint8_t hint_for(const LiveRange& range) const { return ranges_[hints_[range.reg]].physical; }
  bool take_free_register(uint32_t range);
  void assign(uint32_t range, unsigned physical);
  void split(uint32_t range);
  bool pose_question();
  bool find_occupants(unsigned physical);

  const MachineFunction& function_;
  const RegisterFile& file_;
  bool evicts_only_lighter_;
  LiveRanges ranges_;
  Occupancy occupancy_;
  std::vector<Reg> hints_;  // by register: another that it had best share a physical register with
  std::priority_queue<uint64_t> queue_;
  std::vector<uint32_t> locals_;  // whole ranges within one block, which go last and in order
  size_t initial_ranges_ = 0;
  uint32_t last_cascade_ = 0;

  uint32_t incoming_ = 0;
  EvictionQuestion question_;
  std::vector<EvictionCandidate> candidates_;
  std::vector<uint32_t> occupants_;
};

// Runs an allocator to its end.
Allocation allocate(const MachineFunction& function, const RegisterFile& file, bool across_statements,
                    EvictionAdvisor& advisor);

}  // namespace nestsmith::native
