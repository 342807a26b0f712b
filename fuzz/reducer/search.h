#pragma once
// The greedy search for a smaller witness of one failure.

#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/reducer/attempt.h>

#include <chrono>

namespace nestsmith::fuzz {

class Deadline {
 public:
  // `should_stop` may be empty.
  Deadline(double seconds, std::function<bool()> should_stop)
      : seconds_(seconds), should_stop_(std::move(should_stop)) {}

  [[nodiscard]] double spent() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  [[nodiscard]] double left() const { return seconds_ - spent(); }
  [[nodiscard]] bool passed() const { return left() <= 0 || is_called_off(); }
  [[nodiscard]] bool is_called_off() const { return should_stop_ && should_stop_(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
  double seconds_;
  std::function<bool()> should_stop_;
};

// The hashes of witnesses that did not fail in any way, shared between processes. It may forget some.
class HarmlessWitnesses {
 public:
  [[nodiscard]] bool contains(uint64_t hash) const { return slots_[hash % slot_count] == hash; }
  void add(uint64_t hash) const { slots_[hash % slot_count] = hash; }

 private:
  static constexpr size_t slot_count = 8192;
  SharedArray<uint64_t> slots_{slot_count};
};

struct SearchPlan {
  SoughtFailure sought;
  const StepList* steps;  // the finding's target is added
  Limits limits;          // for each candidate
  Deadline deadline;
  HarmlessWitnesses harmless;
};

// Those that shrink the steps, the sizes and the kernel; and those that then make it easier to read.
std::span<const ReducerPass> shrinking_passes();
std::span<const ReducerPass> polishing_passes();

// Takes each candidate that shows the failure, until no pass has one, and tells `on_smaller` of each. One
// child process tries them all, and a new one goes on from where it died. False if time ran out.
bool search(const Finding& start, std::span<const ReducerPass> passes, const SearchPlan& plan,
            const std::function<void(const Finding&)>& on_smaller);

}  // namespace nestsmith::fuzz
