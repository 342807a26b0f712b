// Outputs must agree bit for bit. If both kernels are `relaxed`, steps may have reordered or fused roundings,
// and the first of these that applies decides:
//   1. Inputs on which nothing rounds.
//   2. For a short run, fingerprints, with the code held to the interpreter's run of the same state.
//   3. For a long one, all of this at small sizes, and at full size the start's own sensitivity to rounding.

#include <nestsmith/env/cost/guard.h>
#include <nestsmith/env/cost/runner.h>
#include <nestsmith/env/cost/verdict.h>
#include <nestsmith/fuzz/proof.h>
#include <nestsmith/fuzz/subject.h>
#include <nestsmith/ir/run/interpret.h>
#include <pthread.h>

#include <atomic>
#include <cmath>

namespace nestsmith::cost {
namespace {

// Kernels with more memory than this are measured one at a time.
constexpr int64_t most_concurrent_bytes = int64_t{96} << 20U;
// How much more work than a start that was interpreted a state may do, and be interpreted too.
constexpr int64_t most_fingerprinted_work = int64_t{1} << 26U;
// Beside more than this, the time that it takes to read the clock is nothing.
constexpr double most_brief_work = 1 << 16;
constexpr int64_t small_size = 24;

// Not a mutex, since a fork must not wait for a whole measurement.
class SoleTurn {
 public:
  SoleTurn() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { taken = 0; });
    while (taken.exchange(1) != 0) taken.wait(1);
  }
  SoleTurn(const SoleTurn&) = delete;
  SoleTurn& operator=(const SoleTurn&) = delete;
  ~SoleTurn() {
    taken = 0;
    taken.notify_one();
  }

 private:
  static inline std::atomic<int> taken = 0;
};

bool have_equal_arguments(const Kernel& start, const Kernel& state) {
  return std::ranges::equal(start->arguments, state->arguments, [&](const Buffer& a, const Buffer& b) {
    return a.type == b.type && a.role == b.role && shape_of(start, a) == shape_of(state, b);
  });
}

double distance(Type type, Scalar a, Scalar b) {
  return std::abs(convert(a, type, Type::F64).as<double>() - convert(b, type, Type::F64).as<double>());
}

bool is_finite(Type type, Scalar value) {
  return std::isfinite(convert(value, type, Type::F64).as<double>());
}

class Examination {
 public:
  Examination(const Kernel& start, const Kernel& state, const RunLimits& limits)
      : start_(start),
        state_(state),
        limits_(limits),
        workload_(workload_for(start, Purpose::Timing, limits)),
        code_(state, limits, {.copies = timing_variants}),
        runs_(check_work(state, workload_->inputs, limits) <= most_brief_work ? Runs::Brief : Runs::Long) {}

  [[nodiscard]] std::vector<double> samples(int count) const {
    std::optional<Runner> runner(std::in_place, code_, *workload_, runs_);
    const Arguments& expected = workload_->outputs;
    const bool rounds_otherwise = start_->relaxed && state_->relaxed && runner->mismatch(expected);
    if (rounds_otherwise) {
      runner.reset();
      if (!is_right_without_rounding()) check_rounding();
      runner.emplace(code_, *workload_, runs_);
    } else {
      runner->require(expected);
    }
    std::vector<double> seconds;
    for (int sample = 0; sample < count; ++sample) {
      seconds.push_back(runner->seconds());
      if (!rounds_otherwise) runner->require(expected, " after many runs");
    }
    runner->accept();
    return seconds;
  }

 private:
  // False if that cannot be told.
  [[nodiscard]] bool is_right_without_rounding() const {
    std::shared_ptr<const Workload> coarse;
    try {
      coarse = workload_for(start_, Purpose::Exactness, limits_);
    } catch (const CostError&) {
      return false;  // such inputs do not suit the start
    }
    if (!coarse->exact) return false;
    check_work(state_, coarse->inputs, limits_);
    const Runner runner(code_, *coarse);
    if (!runner.was_exact()) return false;
    runner.require(coarse->outputs, " on inputs where nothing rounds", fuzz::are_both_zero);
    return true;
  }

  void check_rounding() const {
    if (workload_->interpreted && ends_within(most_fingerprinted_work, state_, workload_->inputs, limits_))
      return check_fingerprints();
    if (!workload_->interpreted) check_at_small_sizes();
    check_sensitivity();
  }

  void check_fingerprints() const {
    const Runner runner(code_, *workload_);
    Arguments cells = workload_->inputs;
    if (const auto fault = interpret(state_, pointers_to(cells))) throw_fault(*fault);
    runner.require(cells);
    cells = workload_->inputs;
    const fuzz::CellSet equal = fuzz::equal_but_for_rounding(start_, state_, pointers_to(cells));
    runner.require(workload_->outputs, ", by more than the order of rounding",
                   [&](const fuzz::WrongCell& cell) { return equal.contains(cell.argument, cell.index); });
  }

  void check_at_small_sizes() const {
    Random random(start_.hash());
    const Kernel small_start = fuzz::vary_sizes(start_, random, small_size);
    std::optional<Kernel> small_state;
    try {
      small_state = state_.with_sizes(small_start->sizes);
      if (!workload_for(small_start, Purpose::Timing, limits_)->interpreted) return;
    } catch (const Error&) {
      return;  // the state is specialized, or the start faults there
    }
    if (have_equal_arguments(small_start, *small_state))
      static_cast<void>(Examination(small_start, *small_state, limits_).samples(0));
  }

  // When every operation rounds up, or every one down, errors add up and do not cancel. So an output moves
  // further than another order of the operations would move it.
  void check_sensitivity() const {
    const Arguments& nearest = workload_->outputs;
    std::vector<double> reach(nearest.size());
    // Where rounding alone makes or unmakes a NaN or an infinity, it explains any value.
    std::vector<std::vector<bool>> unbounded;
    for (const Tensor& output : nearest) unbounded.emplace_back(output.cells());
    for (const int rounding : {FE_UPWARD, FE_DOWNWARD}) {
      const Arguments pushed = compiled_results(start_, workload_->inputs, limits_, rounding).outputs;
      for (size_t i = 0; i < nearest.size(); ++i) {
        const Type type = loaded(nearest[i].type());
        double furthest = 0;
        for (int64_t cell = 0; cell < nearest[i].cells(); ++cell) {
          const double moved = distance(type, pushed[i].get(cell), nearest[i].get(cell));
          if (std::isfinite(moved)) furthest = std::max(furthest, moved);
          if (is_finite(type, pushed[i].get(cell)) != is_finite(type, nearest[i].get(cell)))
            unbounded[i][cell] = true;
        }
        reach[i] += furthest;
      }
    }
    Runner(code_, *workload_)
        .require(nearest, ", by more than rounding explains", [&](const fuzz::WrongCell& cell) {
          return unbounded[cell.argument][cell.index] ||
                 distance(cell.type, cell.got, cell.expected) <= 2 * reach[cell.argument];
        });
  }

  const Kernel& start_;
  const Kernel& state_;
  const RunLimits& limits_;
  std::shared_ptr<const Workload> workload_;
  Code code_;
  Runs runs_;
};

}  // namespace

std::vector<double> check_and_time(const Kernel& start, const Kernel& state, const RunLimits& limits,
                                   int count) {
  const int64_t bytes = std::max(check_size(start, limits), check_size(state, limits));
  if (!have_equal_arguments(start, state))
    throw CostError(CostError::Kind::WrongOutput, "the state's arguments are not those of its start");
  std::optional<SoleTurn> turn;
  if (bytes > most_concurrent_bytes) turn.emplace();
  return Examination(start, state, limits).samples(count);
}

}  // namespace nestsmith::cost
