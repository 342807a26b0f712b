#pragma once
// A kernel that episodes start from, with what they share: its costs and its baselines.

#include <nestsmith/env/cost/costs.h>

namespace nestsmith {

// With every optional stage off, and then after each of the fixed pipelines.
enum class Baseline : uint8_t { O0, O3, Oz };

// A copy costs a pointer, and any number of threads may use one.
class Benchmark {
 public:
  Benchmark(std::string uri, Kernel kernel);

  [[nodiscard]] const std::string& uri() const;
  [[nodiscard]] const Kernel& kernel() const;
  [[nodiscard]] Costs& costs() const;

  [[nodiscard]] Kernel baseline_kernel(Baseline baseline) const;
  // Throws CostError.
  [[nodiscard]] double baseline(Cost cost, Baseline baseline) const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace nestsmith
