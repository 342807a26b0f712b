#include <nestsmith/env/measure.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <utility>

namespace nestsmith {
namespace {

template <class Work>
class Stopwatch {
 public:
  Stopwatch(const Work& work, const std::function<void()>& prepare, const std::function<Seconds()>& clock)
      : work_(work), prepare_(prepare), clock_(clock) {
    for (int trial = 0; trial < 32; ++trial) {
      const Seconds start = now();
      clock_cost_ = std::min(clock_cost_, now() - start);
    }
  }

  [[nodiscard]] Seconds now() const { return clock_ ? clock_() : std::chrono::steady_clock::now() - origin_; }

  // The mean time of that many runs.
  [[nodiscard]] Seconds sample(int64_t runs) const {
    if (!prepare_) return time_together(runs) / runs;
    Seconds total{0};
    for (int64_t run = 0; run < runs; ++run) {
      prepare_();
      total += time_together(1);
    }
    return total / runs;
  }

 private:
  [[nodiscard]] Seconds time_together(int64_t runs) const {
    const Seconds start = now();
    for (int64_t run = 0; run < runs; ++run) work_();
    // Costs get divided and logged, so none is zero.
    return std::max<Seconds>(now() - start - clock_cost_, std::chrono::nanoseconds(1));
  }

  const Work& work_;
  const std::function<void()>& prepare_;
  const std::function<Seconds()>& clock_;
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  Seconds clock_cost_ = Seconds::max();
};

// A sample of time_against() is long beside the clock's resolution, and short beside the gaps between
// interrupts. A turn lets the branch predictor settle, which in a long run it does within one sample.
constexpr Seconds shortest_sample{2e-6};
constexpr Seconds shortest_turn{30e-6};
constexpr Seconds long_run{150e-6};
// Interrupts even out in runs so long that this passes before the turns agree.
constexpr Seconds longest_sampling{0.25};

// The least sample of one turn, which first makes the batch long enough.
Seconds take_turn(const auto& stopwatch, Timing& timing) {
  Seconds least = stopwatch.sample(timing.batch);
  while (least * timing.batch < shortest_sample / 1.25 && timing.samples == 0) {
    timing.batch = std::min<int64_t>(std::llround(shortest_sample / least) + 1, 16 * timing.batch);
    least = stopwatch.sample(timing.batch);
  }
  int64_t samples = 1;
  // Time is reckoned from the least sample, so that an interruption does not cut the turn short.
  for (; least * timing.batch * samples < shortest_turn || (samples == 1 && least < long_run); ++samples)
    least = std::min(least, stopwatch.sample(timing.batch));
  timing.samples += samples;
  return least;
}

// `turns` is sorted.
bool are_enough(std::span<const double> turns, const Timing& timing) {
  const Seconds spent(turns.front() * static_cast<double>(timing.batch * timing.samples));
  const bool agree = turns.size() >= 3 && turns[2] <= 1.01 * turns[0];
  const size_t most_turns = turns.front() < long_run.count() ? 2 * timing_variants : timing_variants;
  return (agree && spent >= timing_variants * shortest_turn) || turns.size() >= most_turns ||
         spent >= longest_sampling;
}

Seconds processor_time_of_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

[[gnu::noinline]] void multiply_in_a_chain() {
  uint64_t value = 3;
  for (int i = 0; i < 2500; ++i) {
    value *= value;
    __asm__ volatile("" : "+r"(value));
  }
}

// Puts the `inout` arguments back as they are now. Empty if there are none.
std::function<void()> restorer(const Kernel& kernel, Arguments& arguments) {
  std::vector<std::pair<void*, Tensor>> saved;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (kernel->arguments[i].role == Role::InOut && arguments[i].cells() > 0) {
      saved.emplace_back(arguments[i].data(), arguments[i]);
    }
  }
  if (saved.empty()) return {};
  return [saved = std::move(saved)] {
    for (const auto& [cells, copy] : saved) std::memcpy(cells, copy.data(), copy.bytes());
  };
}

}  // namespace

Timing time_calls(const std::function<void()>& work, const std::function<void()>& prepare,
                  const MeasureOptions& options) {
  const Stopwatch stopwatch(work, prepare, options.clock);
  const Seconds start = stopwatch.now();
  Timing timing;
  for (Seconds before = start;;) {
    const double seconds = stopwatch.sample(timing.batch).count();
    timing.seconds = timing.samples++ == 0 ? seconds : std::min(timing.seconds, seconds);
    const Seconds after = stopwatch.now();
    if (after - start >= options.most_time) return timing;
    if (after - before < options.batch_time) {
      // Too short to trust, as was any sample before it, which can only have been slowed by noise.
      timing = {.batch = 2 * timing.batch};
    } else if (timing.samples >= options.samples && after - start >= options.least_time) {
      return timing;
    }
    before = after;
  }
}

// The median, since the least time would be that of a moment's boost in speed.
const Yardstick& Yardstick::standard() {
  static const Yardstick yardstick = [] {
    const std::function<void()> nothing;
    const std::function<Seconds()> steady_clock;
    const Stopwatch stopwatch(multiply_in_a_chain, nothing, steady_clock);
    std::vector<Seconds> times(1000);
    std::ranges::generate(times, [&] { return stopwatch.sample(1); });
    std::ranges::sort(times);
    return Yardstick{multiply_in_a_chain, times[times.size() / 2].count()};
  }();
  return yardstick;
}

Timing time_against(const Yardstick& yardstick, const std::function<void(size_t)>& work,
                    const std::function<void()>& prepare, const std::function<Seconds()>& clock) {
  std::vector<double> turns;
  const auto current_variant = [&] { work(turns.size() % timing_variants); };
  const std::function<void()> nothing;
  const Stopwatch stopwatch(current_variant, prepare, clock);
  const Stopwatch pace(yardstick.work, nothing, clock);
  const auto warm_pace = [&] { return std::min({pace.sample(1), pace.sample(1), pace.sample(1)}); };
  Timing timing;
  for (Seconds before = warm_pace(); turns.empty() || !are_enough(turns, timing);) {
    // With more threads than cores, no sample of a long run is free of other threads' time.
    const bool may_be_long = !clock && (turns.empty() || turns.front() >= long_run.count());
    const Seconds used = may_be_long ? processor_time_of_thread() : Seconds(0);
    Seconds turn = take_turn(stopwatch, timing);
    if (may_be_long && turn >= long_run) turn = std::min(turn, processor_time_of_thread() - used);
    const Seconds after = turn < long_run ? pace.sample(1) : warm_pace();
    const double scaled = turn / std::min(std::exchange(before, after), after) * yardstick.seconds;
    turns.insert(std::ranges::upper_bound(turns, scaled), scaled);
  }
  // Among many turns, one may be lucky in a way that does not repeat.
  timing.seconds = turns[turns.size() / (timing_variants - 2)];
  return timing;
}

Measurement measure(const Kernel& kernel, Arguments& arguments, const NativeOptions& native,
                    const MeasureOptions& options) {
  // Compiling is the lesser figure, so it gets a small share of the time.
  MeasureOptions briefly = options;
  briefly.least_time /= 20;
  briefly.most_time /= 20;
  std::optional<NativeKernel> code;
  const Timing compile = time_calls([&] { code.emplace(kernel, native); }, [&] { code.reset(); }, briefly);

  const std::vector<void*> pointers = pointers_to(arguments);
  const auto run = [&] {
    if (const auto fault = code->run(pointers)) throw Error(fault->message, fault->where);
  };
  return {time_calls(run, restorer(kernel, arguments), options), compile, *code};
}

}  // namespace nestsmith
