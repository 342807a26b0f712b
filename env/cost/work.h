#pragma once
// How much work a run does, in operations: one for each node that is evaluated, and more for the slow ones.

#include <nestsmith/backends/native/budget.h>
#include <nestsmith/ir/name_map.h>

namespace nestsmith::cost {

class WorkPrices final : public BudgetPrices {
 public:
  // The kernel must outlive this.
  explicit WorkPrices(const Kernel& kernel);

  // Of one iteration or call, with both arms of each branch, and without the loops and recursion inside it.
  [[nodiscard]] int64_t of(const Loop& loop) const override;
  [[nodiscard]] int64_t of(const Function& function) const override;

  // No run does more, on any input. Infinite if the kernel may recurse.
  [[nodiscard]] double most_work() const;

 private:
  class Counter;

  void note_large_buffers();
  [[nodiscard]] bool comes_from_data(const Expr& expr) const;

  const Kernel& kernel_;
  NameMap<double> miss_work_;  // by large buffer
  NameMap<uint8_t> data_lets_;
  NameMap<double> call_work_;  // with that of the calls inside
};

}  // namespace nestsmith::cost
