#pragma once

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// What one iteration or one call takes from a run's budget. A price times the budget must fit in 63 bits.
class BudgetPrices {
 public:
  virtual ~BudgetPrices() = default;
  [[nodiscard]] virtual int64_t of(const Loop& loop) const = 0;
  [[nodiscard]] virtual int64_t of(const Function& function) const = 0;
};

}  // namespace nestsmith
