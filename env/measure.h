#pragma once
// The measured cost of a kernel. Noise only ever adds time, so the cost is the least of repeated samples.

#include <nestsmith/backends/native/native.h>
#include <nestsmith/ir/run/tensor.h>

#include <chrono>

namespace nestsmith {

using Seconds = std::chrono::duration<double>;

struct MeasureOptions {
  // Sampling goes on until there are this many samples and this much time has passed...
  int samples = 10;
  Seconds least_time{0.2};
  // ...but stops after this long, with one sample at least.
  Seconds most_time{5};
  // Runs that are shorter than this are sampled in batches, and a sample is their mean.
  Seconds batch_time{50e-6};
  // Replaceable, so that the method can be tested without noise. Empty means the steady clock.
  std::function<Seconds()> clock;
};

struct Timing {
  double seconds = 0;  // for one run
  int64_t samples = 0;
  int64_t batch = 1;  // runs in each sample
};

// Times `work`. If there is a `prepare`, it is called before each run and is not timed.
Timing time_calls(const std::function<void()>& work, const std::function<void()>& prepare = {},
                  const MeasureOptions& options = {});

// Work whose time depends on the processor's speed alone, which is timed between the samples of other work.
struct Yardstick {
  std::function<void()> work;
  double seconds = 0;  // what it takes as a rule

  // A chain of multiplications, which this process times once.
  static const Yardstick& standard();
};

constexpr size_t timing_variants = 8;

// Times `work` as briefly as will give a figure that repeats, in about 0.3 ms if it is short. Its variants,
// which are copies of one code, take turns. Each turn is scaled by the yardstick's time beside it, so a
// change in the processor's speed cancels out.
Timing time_against(const Yardstick& yardstick, const std::function<void(size_t variant)>& work,
                    const std::function<void()>& prepare = {}, const std::function<Seconds()>& clock = {});

struct Measurement {
  Timing run;
  Timing compile;
  NativeKernel code;
};

// Compiles the kernel and times it. Every run starts from the `inout` values in `arguments`, which end as one
// run leaves them. A fault in the kernel is thrown as an Error, with its place.
Measurement measure(const Kernel& kernel, Arguments& arguments, const NativeOptions& native = {},
                    const MeasureOptions& options = {});

}  // namespace nestsmith
