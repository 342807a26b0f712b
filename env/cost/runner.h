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

 private:
  void run(size_t slot, size_t copy = 0) const;

  const Code& code_;
  const Workload& workload_;
  Arena arena_;
  bool exact_ = false;
};

}  // namespace nestsmith::cost
