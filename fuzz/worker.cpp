#include <nestsmith/fuzz/worker.h>

namespace nestsmith::fuzz {
namespace {

void add_refusal(const Scoreboard& board, uint64_t index, const AuditedRefusal& audited) {
  Scoreboard::StepTotals& step = board.steps[audited.kind];
  Scoreboard::AuditTotals& totals = audited.affine ? step.affine : step.other;
  ++totals.by_need[static_cast<size_t>(audited.need)];
  if (audited.need != Need::Needless) return;
  const uint64_t example = Example::pack(index, size_of(audited.kernel->body));
  Scoreboard::Counter& best = totals.examples[index % totals.examples.size()];
  for (uint64_t seen = best; seen < example && !best.compare_exchange_weak(seen, example);) {
  }
}

void add_to_board(const Scoreboard& board, const CaseRecord& record) {
  Scoreboard::Totals& totals = board.totals[0];
  totals.digest += record.digest;
  if (record.proof) ++totals.fingerprinted;
  if (record.proof == Proof::Exact || record.proof == Proof::UpToRounding) ++totals.proved;
  for (size_t kind = 0; kind < record.steps.size(); ++kind) {
    const StepCount& count = record.steps[kind];
    if (count.refused != 0) board.steps[kind].refused += count.refused;
    if (count.applied == 0) continue;
    board.steps[kind].applied += count.applied;
    ++board.steps[kind].cases;
  }
  for (const AuditedRefusal& audited : record.refusals) add_refusal(board, record.index, audited);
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
        {hang_seconds});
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
