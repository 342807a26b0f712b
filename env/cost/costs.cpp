#include <nestsmith/backends/native/compile.h>
#include <nestsmith/backends/native/x86/encode.h>
#include <nestsmith/env/cost/code.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/cost/guard.h>
#include <nestsmith/env/cost/lru_cache.h>
#include <nestsmith/env/cost/model/model.h>
#include <nestsmith/env/cost/verdict.h>
#include <nestsmith/env/measure.h>
#include <nestsmith/ir/fork_safe_mutex.h>
#include <nestsmith/ir/hash.h>

namespace nestsmith {
namespace {

constexpr size_t most_cached_costs = size_t{1} << 16U;

// One cache for the whole process, so that its bound does not grow with the number of benchmarks.
class CostCache {
 public:
  // No lock is held while `compute` runs. The first to finish decides for all.
  static double get(uint64_t key, const auto& compute) {
    std::optional<Entry> entry = find(key);
    if (!entry) entry = add(key, attempt(compute));
    if (entry->error) throw CostError(*entry->error);
    return entry->value;
  }

 private:
  struct Entry {
    double value = 0;
    std::shared_ptr<const CostError> error;
  };

  static Entry attempt(const auto& compute) {
    try {
      return {compute()};
    } catch (const CostError& error) {
      return {.error = std::make_shared<CostError>(error)};
    }
  }

  static std::optional<Entry> find(uint64_t key) {
    const std::scoped_lock lock(fork_safe_mutex<CostCache>());
    const Entry* found = entries().find(key);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

  static Entry add(uint64_t key, Entry entry) {
    const std::scoped_lock lock(fork_safe_mutex<CostCache>());
    return entries().add(key, std::move(entry));
  }

  static cost::LruCache<Entry>& entries() {
    // Never destroyed, as threads may outlive static objects.
    static auto* const cache = new cost::LruCache<Entry>(most_cached_costs);
    return *cache;
  }
};

}  // namespace

int64_t ir_instruction_count(const Kernel& kernel) {
  int64_t count = size_of(kernel->body);
  for (const Function& function : kernel->functions) count += function.body->size;
  return count;
}

int64_t object_text_size(const Kernel& kernel) {
  return cost::compiling(kernel, [&] {
    const auto [isa, program, allocations] = native::lower_and_allocate(kernel, {.isa = Isa::Avx2});
    return static_cast<int64_t>(native::encode(program.functions, allocations, isa).code_bytes);
  });
}

double modelled_cost(const Kernel& kernel) { return cost::estimate(kernel).cycles; }

Costs::Costs(Kernel start, RunLimits limits)
    : start_(std::move(start)), limits_(limits), key_(start_.hash()) {
  for (const int64_t part : {limits.work, limits.bytes, static_cast<int64_t>(limits.backend)})
    key_ = hash_combine(key_, part);
}

double Costs::of(Cost cost, const Kernel& state, bool cached) const {
  if (cost == Cost::IrInstructionCount) return static_cast<double>(ir_instruction_count(state));
  const auto compute = [&] {
    if (cost == Cost::Runtime) return runtime_samples(state, 1).front();
    return cost == Cost::Modelled ? modelled_cost(state) : static_cast<double>(object_text_size(state));
  };
  if (!cached) return compute();
  return CostCache::get(hash_combine(hash_combine(key_, state.hash()), static_cast<uint64_t>(cost)), compute);
}

std::vector<double> Costs::runtime_samples(const Kernel& state, int count) const {
  return cost::check_and_time(start_, state, limits_, count);
}

double Costs::build_seconds(const Kernel& state) const {
  std::optional<cost::Code> code;
  const MeasureOptions briefly{
      .samples = 3, .least_time = Seconds(0), .most_time = Seconds(0.05), .batch_time = Seconds(0)};
  return time_calls([&] { code.emplace(state, limits_); }, [&] { code.reset(); }, briefly).seconds;
}

void Costs::check(const Kernel& state) const { cost::check_and_time(start_, state, limits_, 0); }

}  // namespace nestsmith
