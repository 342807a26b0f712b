#pragma once
// A campaign's workers, and the memory through which they take cases and count them.

#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/process.h>

#include <atomic>

namespace nestsmith::fuzz {

// Shared, so that nothing that was counted dies with a worker.
struct Scoreboard {
  using Counter = std::atomic<uint64_t>;

  struct Totals {
    Counter next_case;
    Counter limit;  // no case from this one on is started
    Counter cases;
    Counter inconclusive;
    Counter digest;  // a sum, so that the order of cases does not matter
  };
  struct StepTotals {
    Counter applied;
    Counter refused;
  };
  // A worker that dies leaves its case here, for the one that takes its place.
  struct alignas(64) Seat {
    std::optional<uint64_t> current_case;
    bool timed_out = false;
  };

  Scoreboard(size_t step_kinds, size_t jobs) : steps(step_kinds), seats(jobs) {}

  SharedArray<Totals> totals{1};
  SharedArray<StepTotals> steps;
  SharedArray<Seat> seats;
};

// Runs cases until the limit is reached, and sends each finding, encoded.
void run_worker(Cases& cases, const Scoreboard& board, size_t seat, double hang_seconds,
                const Child::Send& send);

}  // namespace nestsmith::fuzz
