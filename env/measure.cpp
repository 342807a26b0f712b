#include <nestsmith/env/measure.h>

#include <algorithm>
#include <cstring>

namespace nestsmith {
namespace {

class Stopwatch {
 public:
  Stopwatch(const std::function<void()>& work, const std::function<void()>& prepare,
            const MeasureOptions& options)
      : work_(work), prepare_(prepare), clock_(options.clock) {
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
  const Stopwatch stopwatch(work, prepare, options);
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
