#include <nestsmith/env/measure.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace nestsmith {
namespace {

class Stopwatch {
 public:
  Stopwatch(const std::function<void()>& work, const std::function<void()>& prepare,
            const std::function<Seconds()>& clock)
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

  const std::function<void()>& work_;
  const std::function<void()>& prepare_;
  const std::function<Seconds()>& clock_;
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  Seconds clock_cost_ = Seconds::max();
};

// The least three of some samples.
class LeastSamples {
 public:
  void add(Seconds sample) {
    for (Seconds& kept : least_) {
      if (sample < kept) std::swap(sample, kept);
    }
  }
  [[nodiscard]] Seconds least() const { return least_.front(); }
  [[nodiscard]] bool agree() const { return least_.back() <= 1.01 * least_.front(); }

 private:
  std::array<Seconds, 3> least_{Seconds::max(), Seconds::max(), Seconds::max()};
};

// Of time_against(). A sample is long beside the clock's resolution, and short beside the gaps between
// interrupts.
constexpr Seconds shortest_sample{4e-6};
constexpr Seconds yardstick_period{16e-6};
// Sampling ends after the least time if the best samples agree, and else after the most time and samples.
constexpr Seconds least_sampling{200e-6};
constexpr Seconds most_sampling{600e-6};
constexpr int most_samples = 12;
// Interrupts even out in runs so long that this passes first.
constexpr Seconds longest_sampling{0.25};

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

const Yardstick& Yardstick::standard() {
  static const Yardstick yardstick{
      multiply_in_a_chain,
      time_calls(multiply_in_a_chain, {}, {.least_time = Seconds(2e-3), .batch_time = Seconds(0)}).seconds};
  return yardstick;
}

Timing time_against(const Yardstick& yardstick, const std::function<void()>& work,
                    const std::function<void()>& prepare, const std::function<Seconds()>& clock) {
  const std::function<void()> nothing;
  const Stopwatch stopwatch(work, prepare, clock);
  const Stopwatch pace(yardstick.work, nothing, clock);
  Timing timing;
  LeastSamples samples;
  Seconds least_pace = pace.sample(1);
  const Seconds start = stopwatch.now();
  for (Seconds paced = start;;) {
    const Seconds sample = stopwatch.sample(timing.batch);
    const Seconds now = stopwatch.now();
    if (now - paced >= yardstick_period) {
      // The first run after other work finds the caches cold.
      least_pace =
          std::min({least_pace, pace.sample(1), sample > least_sampling ? pace.sample(1) : least_pace});
      paced = now;
    }
    if (sample * timing.batch < shortest_sample && now - start < longest_sampling) {
      timing = {.batch = std::clamp<int64_t>(std::llround(1.25 * shortest_sample / sample), timing.batch + 1,
                                             16 * timing.batch)};
      samples = {};
      continue;
    }
    samples.add(sample);
    ++timing.samples;
    const Seconds spent = now - start;
    if (spent >= longest_sampling || (spent >= least_sampling && samples.agree()) ||
        (spent >= most_sampling && timing.samples >= most_samples)) {
      timing.seconds = samples.least() / least_pace * yardstick.seconds;
      return timing;
    }
  }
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
