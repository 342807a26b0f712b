#pragma once
// Runs a state's code on a workload, and compares what it leaves.

#include <nestsmith/env/cost/arena.h>
#include <nestsmith/env/cost/workload.h>
#include <nestsmith/env/measure.h>

namespace nestsmith::cost {

struct Mismatch {
  size_t slot;
  size_t argument;
  int64_t cell;
};

// May this cell hold that value in place of the expected one?
using Tolerance = std::function<bool(const Mismatch&, Scalar got, Scalar expected)>;

// It holds the thread's arena. Its runs do not count their work, so the state must have passed check_work().
class Runner {
 public:
  // Runs once in each slot, from fresh outputs and poisoned temporaries. Throws Fault.
  Runner(const Code& code, const Workload& workload, Runs runs = Runs::Long);

  [[nodiscard]] bool was_exact() const { return exact_; }
  [[nodiscard]] const Arguments& inputs(size_t slot) const { return workload_.inputs[set_of(slot)]; }

  // The first cell that differs from the workload's output, and is not tolerated.
  [[nodiscard]] std::optional<Mismatch> mismatch(const Tolerance& tolerance = {}) const;
  // Likewise in one slot, from the outputs that are given.
  [[nodiscard]] std::optional<Mismatch> mismatch(size_t slot, const Arguments& expected,
                                                 const Tolerance& tolerance = {}) const;
  // Throws WrongOutput. By default the workload has the right value.
  [[noreturn]] void reject(const Mismatch& wrong, std::string_view remark = "",
                           const Arguments* right = nullptr) const;
  void accept() const { arena_.keep_inputs(); }

  // Of one run. Throws Fault.
  [[nodiscard]] double seconds() const;

 private:
  [[nodiscard]] size_t set_of(size_t slot) const { return slot % workload_.inputs.size(); }
  void run(size_t slot) const;

  const Code& code_;
  const Workload& workload_;
  Arena arena_;
  bool exact_ = false;
};

}  // namespace nestsmith::cost
