#pragma once
// The one list of steps, which scripts, help and the fuzzer all read.

#include <nestsmith/transforms/step.h>

namespace nestsmith {

class StepList {
 public:
  static const StepList& builtin();

  // Throws Error if the name is taken. To extend the built-in list, add to a copy of it.
  void add(StepKind kind);

  [[nodiscard]] std::span<const StepKind> kinds() const { return kinds_; }
  [[nodiscard]] const StepKind* find(std::string_view name) const;

 private:
  std::vector<StepKind> kinds_;
};

}  // namespace nestsmith
