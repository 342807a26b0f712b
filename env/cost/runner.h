#pragma once
// Runs a state's code on a workload, and compares what it leaves.

#include <nestsmith/env/cost/arena.h>
#include <nestsmith/env/cost/workload.h>
#include <nestsmith/env/measure.h>
#include <nestsmith/fuzz/memory.h>

namespace nestsmith::cost {

// It holds the thread's arena. Its runs do not count their work, so the state must have passed check_work().
class Runner {
 public:
  // Runs once in each slot, from fresh outputs and poisoned temporaries. Throws Fault.
  Runner(const Code& code, const Workload& workload, Runs runs = Runs::Long);

  [[nodiscard]] bool was_exact() const { return exact_; }

  // The first cell that differs from the expected one, and is not excused.
  [[nodiscard]] std::optional<fuzz::WrongCell> mismatch(const Arguments& expected,
                                                        const fuzz::Excuse& excuse = {}) const;
  // Throws WrongOutput if there is one, with the remark at the end of its message.
  void require(const Arguments& expected, std::string_view remark = "",
               const fuzz::Excuse& excuse = {}) const;
  void accept() const { arena_.keep_inputs(); }

  // Of one run, for which the code must have `timing_variants` copies. Throws Fault.
  [[nodiscard]] double seconds() const;
  // The same by the wall clock and with one copy of the code, which suits code that uses threads.
  [[nodiscard]] double least_seconds(const MeasureOptions& options) const;
  // Of the run that the constructor made last.
  [[nodiscard]] double first_seconds() const { return first_seconds_; }

 private:
  void run(size_t slot, size_t copy = 0) const;
  void run_in_each_slot(size_t copy) const;
  // Empty if there is nothing to restore.
  [[nodiscard]] std::function<void()> restorer() const;

  const Code& code_;
  const Workload& workload_;
  Arena arena_;
  bool exact_ = false;
  double first_seconds_ = 0;
};

}  // namespace nestsmith::cost
