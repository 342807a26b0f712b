#include <nestsmith/fuzz/campaign/crew.h>

#include <cstring>
#include <thread>

namespace nestsmith::fuzz {
namespace {

constexpr int most_deaths_in_a_row = 5;
// Then a fresh one takes over, since a process only ever gains interned names, workspace and cached inputs.
constexpr int cases_per_worker = 100000;
constexpr std::chrono::milliseconds worker_nap{2};

// A message is one of these, a turn, and the rest.
enum class News : char {
  Passed,   // the record
  Drawn,    // the record of a case that is being investigated
  Verdict,  // that case's finding, if it has one
};

std::string message_of(News news, uint64_t turn, std::string_view rest) {
  const auto turn_bytes = std::bit_cast<std::array<char, sizeof turn>>(turn);
  return std::string(1, static_cast<char>(news)).append(turn_bytes.data(), sizeof turn).append(rest);
}

tl::expected<CaseRecord, std::string> unless_failed(Cases& cases, uint64_t index) {
  try {
    CaseRecord record = cases.screen(index);
    if (record.outcome != Outcome::Failed) return record;
    return tl::unexpected(std::string("the result was wrong"));
  } catch (const std::exception& failure) {
    // The investigation meets it again, and knows whom to blame.
    return tl::unexpected(*failure.what() != 0 ? failure.what() : "an exception");
  }
}

}  // namespace

Crew::Crew(Cases& cases, const Limits& limits, Shard shard, int jobs, uint64_t first_turn)
    : cases_(&cases), limits_(limits), shard_(shard), seats_(jobs), workers_(jobs), next_result_(first_turn) {
  board_[0].next_turn = first_turn;
  for (size_t seat = 0; seat < workers_.size(); ++seat) start(seat, std::nullopt);
}

void Crew::allow(uint64_t end, size_t resting) {
  board_[0].end = end;
  board_[0].resting = resting;
}

void Crew::collect() {
  for (size_t seat = 0; seat < workers_.size(); ++seat) {
    Worker& worker = workers_[seat];
    if (!worker.child->receive_ready([&](std::string_view message) { receive(worker, message); }))
      replace(seat);
  }
}

std::optional<CaseResult> Crew::take() {
  const auto first = arrivals_.begin();
  if (first == arrivals_.end() || first->first != next_result_ || !first->second.complete)
    return std::nullopt;
  ++next_result_;
  return std::move(arrivals_.extract(first).mapped().result);
}

std::vector<const Child*> Crew::children() const {
  std::vector<const Child*> children;
  children.reserve(workers_.size());
  for (const Worker& worker : workers_) children.push_back(worker.child.get());
  return children;
}

void Crew::start(size_t seat, const std::optional<Legacy>& legacy) {
  workers_[seat].child = std::make_unique<Child>([&](const Child::Send& send) { work(seat, legacy, send); });
}

void Crew::replace(size_t seat) {
  const Ending ending = workers_[seat].child->wait();
  if (++workers_[seat].deaths_in_a_row > most_deaths_in_a_row) {
    throw std::system_error(std::make_error_code(std::errc::no_child_process),
                            "workers keep ending without a result, the last " + ending.describe());
  }
  const uint64_t turn = seats_[seat].turn;
  const auto arrival = arrivals_.find(turn);
  const bool is_done = turn < next_result_ || (arrival != arrivals_.end() && arrival->second.complete);
  // A busy or suspended machine can run a case out of time, and earlier cases can run it out of memory.
  const bool failed = ending.as_failure(limits_).kind == FailureKind::Crash && !ending.was_killed();
  start(seat, turn >= board_[0].next_turn || is_done
                  ? std::nullopt
                  : std::optional(Legacy{turn, failed ? ending.describe() : ""}));
}

void Crew::receive(Worker& worker, std::string_view message) {
  const auto news = static_cast<News>(message.front());
  uint64_t turn = 0;
  std::memcpy(&turn, &message[1], sizeof turn);
  message.remove_prefix(1 + sizeof turn);
  if (news != News::Drawn) worker.deaths_in_a_row = 0;
  if (turn < next_result_) return;
  auto& [result, complete] = arrivals_[turn];
  if (complete) return;
  complete = news != News::Drawn;
  if (news != News::Verdict) {
    result.record = decode_record(message);
  } else if (!message.empty()) {
    result.finding = decode_finding(message);
    result.record.index = index_of(turn);
    result.record.outcome = Outcome::Failed;
    result.record.fired |= !result.finding->steps.empty();
  }
}

void Crew::work(size_t seat, const std::optional<Legacy>& legacy, const Child::Send& send) const {
  limit_memory(limits_.memory_bytes);
  if (legacy) investigate(legacy->turn, legacy->failure, send);
  for (int done = 0; done < cases_per_worker; ++done) {
    const uint64_t turn = claim_turn(seat);
    set_deadline(limits_.hang_seconds);
    const auto record = unless_failed(*cases_, index_of(turn));
    set_deadline(0);
    if (record) {
      send(message_of(News::Passed, turn, encode(*record)));
    } else {
      investigate(turn, record.error(), send);
    }
  }
}

// The seat learns of a turn before it is claimed, so that no death can lose one.
uint64_t Crew::claim_turn(size_t seat) const {
  Board& board = board_[0];
  for (;;) {
    uint64_t turn = board.next_turn;
    if (turn >= board.end || seat < board.resting) {
      seats_[seat].turn = no_turn;
      std::this_thread::sleep_for(worker_nap);
      continue;
    }
    seats_[seat].turn = turn;
    if (board.next_turn.compare_exchange_strong(turn, turn + 1)) return turn;
  }
}

void Crew::investigate(uint64_t turn, const std::string& failure, const Child::Send& send) const {
  const auto on_record = [&](const CaseRecord& record) {
    set_deadline(0);  // half a message would garble the rest; the next announcement sets it again
    send(message_of(News::Drawn, turn, encode(record)));
  };
  const std::optional<Finding> finding = isolate(
      [&](const Announce& announce) {
        return cases_->investigate(index_of(turn), failure, on_record, announce);
      },
      limits_);
  send(message_of(News::Verdict, turn, finding ? encode(*finding) : ""));
}

}  // namespace nestsmith::fuzz
