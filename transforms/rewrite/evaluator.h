#pragma once

#include <nestsmith/ir/kernel.h>

namespace nestsmith {

// Works out values at compile time, within a budget of operations that all its answers share.
class Evaluator {
 public:
  // Gives the value of a load, or of a variable of the kernel's body.
  using Leaves = std::function<std::optional<Scalar>(const Expr&)>;

  Evaluator(const KernelData& kernel, int64_t budget, Leaves leaves = {})
      : kernel_(kernel), budget_(budget), leaves_(std::move(leaves)) {}

  // Nothing if it needs a leaf that is unknown, or too much work.
  std::optional<Scalar> value_of(const Expr& expr);

 private:
  std::optional<Scalar> compute(const Expr& expr);
  std::optional<Scalar> of_operation(const Apply& apply, Type type);
  std::optional<Scalar> of_call(const Call& call);

  const KernelData& kernel_;
  int64_t budget_;
  Leaves leaves_;
  int depth_ = 0;
  const Function* function_ = nullptr;
  std::span<const Scalar> arguments_;
};

}  // namespace nestsmith
