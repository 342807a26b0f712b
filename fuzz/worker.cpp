#include <nestsmith/fuzz/worker.h>

namespace nestsmith::fuzz {
namespace {

void add_to_board(const Scoreboard& board, uint64_t digest, std::span<const StepCount> counts) {
  board.totals[0].digest += digest;
  for (size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind].applied != 0) board.steps[kind].applied += counts[kind].applied;
    if (counts[kind].refused != 0) board.steps[kind].refused += counts[kind].refused;
  }
}

Outcome screen_within(double seconds, Cases& cases, uint64_t index, const Cases::Tally& tally) {
  set_deadline(seconds);
  try {
    return cases.screen(index, tally);
  } catch (const std::exception&) {
    return Outcome::Failed;  // the investigation meets it again, and knows whom to blame
  }
}

}  // namespace

void run_worker(Cases& cases, const Scoreboard& board, size_t seat, double hang_seconds,
                const Child::Send& send) {
  Scoreboard::Totals& totals = board.totals[0];
  std::optional<uint64_t>& current = board.seats[seat].current_case;
  const Cases::Tally tally = std::bind_front(add_to_board, std::cref(board));
  const auto investigate = [&](bool failed_before) {
    set_deadline(0);
    // Out of the seat first: should this worker die now, the next must not try again for ever.
    const uint64_t index = *std::exchange(current, std::nullopt);
    const std::optional<Finding> finding = isolate(
        [&](const Announce& announce) { return cases.investigate(index, failed_before, tally, announce); },
        hang_seconds);
    if (finding) send(encode(*finding));
  };

  if (current) {
    // A busy or suspended machine can also run a case out of time.
    investigate(!board.seats[seat].timed_out);
    ++totals.cases;
  }
  for (uint64_t index = totals.next_case; index < totals.limit; index = totals.next_case) {
    if (!totals.next_case.compare_exchange_weak(index, index + 1)) continue;
    current = index;
    const Outcome outcome = screen_within(hang_seconds, cases, index, tally);
    if (outcome == Outcome::Failed) investigate(true);
    if (outcome == Outcome::Inconclusive) ++totals.inconclusive;
    current.reset();
    ++totals.cases;
  }
}

}  // namespace nestsmith::fuzz
