#include <nestsmith/env/cost/arena.h>
#include <nestsmith/env/cost/guard.h>
#include <nestsmith/env/cost/lru_cache.h>
#include <nestsmith/env/cost/workload.h>
#include <nestsmith/fuzz/trial_inputs.h>
#include <nestsmith/ir/fork_safe_mutex.h>
#include <nestsmith/ir/run/input_ranges.h>
#include <nestsmith/ir/run/interpret.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

namespace nestsmith::cost {
namespace {

constexpr size_t pool_bytes = size_t{1} << 30U;
// What the pool counts for a workload beside its cells.
constexpr size_t workload_overhead = size_t{256} << 10U;
// About a million statements.
constexpr int64_t most_interpreted_work = int64_t{1} << 24U;
constexpr int64_t most_interpreted_bytes = int64_t{16} << 20U;

Arguments outputs_at(const Kernel& kernel, const Arguments& inputs, Pointers places) {
  Arguments outputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const bool is_input = kernel->arguments[i].role == Role::In;
    Tensor& output =
        outputs.emplace_back(inputs[i].type(), is_input ? std::vector<int64_t>{0} : inputs[i].shape());
    std::memcpy(output.data(), places[i], output.bytes());
  }
  return outputs;
}

Results results_of(const Kernel& kernel, const Arguments& inputs, Pointers places, const auto& run) {
  std::feclearexcept(FE_ALL_EXCEPT);
  const auto begun = std::chrono::steady_clock::now();
  const std::optional<Fault> fault = run();
  const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - begun;
  const int exceptions = std::fetestexcept(FE_ALL_EXCEPT);
  if (fault) throw_fault(*fault);
  return {outputs_at(kernel, inputs, places), exceptions, std::chrono::duration<double>(taken).count()};
}

struct Trial {
  Arguments inputs;
  Results results;
  bool interpreted = false;
};

Trial try_inputs(const Kernel& start, Arguments inputs, const RunLimits& limits) {
  const bool interpreted = check_size(start, limits) <= most_interpreted_bytes &&
                           ends_within(std::min(most_interpreted_work, limits.work), start, inputs, limits);
  if (!interpreted) {
    refuse_if_plainly_slow(start, limits);
    Results results = compiled_results(start, inputs, limits);
    return {std::move(inputs), std::move(results)};
  }
  Arguments cells = inputs;
  const std::vector<void*> places = pointers_to(cells);
  Results results = results_of(start, inputs, places,
                               [&] { return interpret(start, places, {.require_specified_outputs = true}); });
  return {std::move(inputs), std::move(results), true};
}

void for_each_float(Tensor& tensor, const auto& visit) {
  if (tensor.type() == Type::F32) std::ranges::for_each(tensor.view<float>(), visit);
  if (tensor.type() == Type::F64) std::ranges::for_each(tensor.view<double>(), visit);
}

// Denormals are slow on some processors, and NaNs and infinities hide mistakes.
int64_t flaws_in(Results& results) {
  int64_t flaws = (results.exceptions & FE_UNDERFLOW) != 0 ? 1 : 0;
  for (Tensor& output : results.outputs)
    for_each_float(output, [&](auto cell) { flaws += !std::isfinite(cell); });
  return flaws;
}

// Floats between -1 and 1 become positive, and as likely to be x as 1 / x, so that products stay near 1.
Arguments near_one(const Kernel& start, Arguments inputs) {
  const auto ranges = input_ranges(start);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (start->arguments[i].role == Role::Out || ranges[i]) continue;
    for_each_float(inputs[i], [](auto& cell) { cell = (4 + cell) / (4 - cell); });
  }
  return inputs;
}

Trial sane_trial(const Kernel& start, const RunLimits& limits) {
  Trial plain = try_inputs(start, fuzz::trial_arguments(start, {}), limits);
  const int64_t flaws = flaws_in(plain.results);
  if (flaws == 0) return plain;
  try {
    Trial other = try_inputs(start, near_one(start, plain.inputs), limits);
    return flaws_in(other.results) < flaws ? std::move(other) : std::move(plain);
  } catch (const CostError&) {
    return plain;
  }
}

Workload make_workload(const Kernel& start, Purpose purpose, const RunLimits& limits, uint64_t identity) {
  check_size(start, limits);
  Trial trial = purpose == Purpose::Timing
                    ? sane_trial(start, limits)
                    : try_inputs(start, fuzz::trial_arguments(start, {0, fuzz::InputStyle::Coarse}), limits);
  return {start,
          identity,
          std::move(trial.inputs),
          std::move(trial.results.outputs),
          trial.interpreted,
          (trial.results.exceptions & inexact_exceptions) == 0,
          trial.interpreted ? 0 : trial.results.seconds};
}

// A start that fails is remembered too, as finding that out may take seconds.
struct Pooled {
  std::shared_ptr<const Workload> workload;
  std::optional<CostError> error;

  [[nodiscard]] std::shared_ptr<const Workload> get() const {
    if (error) throw CostError(*error);
    return workload;
  }
};

}  // namespace

size_t Workload::bytes() const {
  size_t total = 0;
  for (size_t i = 0; i < start->arguments.size(); ++i) total += inputs[i].bytes() + outputs[i].bytes();
  return total;
}

Results compiled_results(const Kernel& kernel, const Arguments& inputs, const RunLimits& limits,
                         int rounding) {
  const Code code(with_all_stages(kernel), limits);
  struct RestoreRounding {
    int mode = std::fegetround();
    ~RestoreRounding() { std::fesetround(mode); }
  } const restore;
  std::fesetround(rounding);
  check_work(kernel, inputs, limits);
  const Arena arena(kernel, inputs, 0, code.workspace());
  arena.poison_temporaries();
  return results_of(kernel, inputs, arena.pointers(0),
                    [&] { return code.run(arena.pointers(0), arena.workspace()); });
}

// No lock is held while a workload is made, so racing threads may each make one, and all but one are dropped.
std::shared_ptr<const Workload> workload_for(const Kernel& start, Purpose purpose, const RunLimits& limits) {
  using Pool = LruCache<Pooled>;
  static auto* const pool = new Pool(pool_bytes);  // never destroyed, as threads may outlive static objects
  uint64_t key = start.hash();
  for (const int64_t part :
       {static_cast<int64_t>(purpose), limits.work, limits.bytes, static_cast<int64_t>(limits.backend)})
    key = hash_combine(key, part);
  {
    const std::scoped_lock lock(fork_safe_mutex<Pool>());
    if (const auto* found = pool->find(key)) return found->get();
  }
  Pooled made;
  try {
    made.workload = std::make_shared<Workload>(make_workload(start, purpose, limits, key));
  } catch (const CostError& error) {
    made.error = error;
  }
  const std::scoped_lock lock(fork_safe_mutex<Pool>());
  return pool->add(key, made, workload_overhead + (made.workload ? made.workload->bytes() : 0)).get();
}

}  // namespace nestsmith::cost
