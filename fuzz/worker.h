#pragma once
// A campaign's workers, and the memory through which they take cases and count them.

#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/process.h>

#include <atomic>

namespace nestsmith::fuzz {

// A case with a needless refusal, packed so that the smallest kernel gives the greatest word. Zero is none.
struct Example {
  static constexpr unsigned index_bits = 44;

  static uint64_t pack(uint64_t index, int64_t nodes) {
    return ~(static_cast<uint64_t>(nodes) << index_bits | index);
  }
  static uint64_t index_of(uint64_t word) { return ~word & ((uint64_t{1} << index_bits) - 1); }
};

// Shared, so that nothing that was counted dies with a worker.
struct Scoreboard {
  using Counter = std::atomic<uint64_t>;

  struct Totals {
    Counter next_case;
    Counter limit;  // no case from this one on is started
    Counter cases;
    Counter inconclusive;
    Counter fingerprinted;
    Counter proved;
    Counter digest;  // a sum, so that the order of cases does not matter
  };
  struct AuditTotals {
    std::array<Counter, 3> by_need;
    // The best Example of the cases with each remainder, so that a few differ.
    std::array<Counter, 3> examples;
  };
  struct StepTotals {
    Counter applied;
    Counter refused;
    Counter cases;
    AuditTotals affine, other;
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
