#include <nestsmith/env/benchmark.h>
#include <nestsmith/transforms/passes/passes.h>

#include <mutex>

namespace nestsmith {

struct Benchmark::Shared {
  Shared(std::string uri, Kernel kernel) : uri(std::move(uri)), kernel(kernel), costs(std::move(kernel)) {}

  std::string uri;
  Kernel kernel;
  Costs costs;
  std::mutex mutex;
  std::array<std::optional<Kernel>, 3> baselines;  // filled on demand
};

Benchmark::Benchmark(std::string uri, Kernel kernel)
    : shared_(std::make_shared<Shared>(std::move(uri), std::move(kernel))) {}

const std::string& Benchmark::uri() const { return shared_->uri; }
const Kernel& Benchmark::kernel() const { return shared_->kernel; }
Costs& Benchmark::costs() const { return shared_->costs; }

Kernel Benchmark::baseline_kernel(Baseline baseline) const {
  const std::scoped_lock lock(shared_->mutex);
  std::optional<Kernel>& result = shared_->baselines[static_cast<size_t>(baseline)];
  if (!result) {
    result = apply_passes(unoptimized(kernel()), baseline == Baseline::O3   ? o3_pipeline()
                                                 : baseline == Baseline::Oz ? oz_pipeline()
                                                                            : std::span<const int>());
  }
  return *result;
}

double Benchmark::baseline(Cost cost, Baseline baseline) const {
  return costs().of(cost, baseline_kernel(baseline));
}

}  // namespace nestsmith
