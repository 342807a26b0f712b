#pragma once
// A campaign's long-lived workers. They take cases in order, and one that dies is replaced.

#include <nestsmith/fuzz/campaign_report.h>
#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/process.h>

#include <atomic>
#include <map>

namespace nestsmith::fuzz {

struct CaseResult {
  CaseRecord record;
  std::optional<Finding> finding;
};

// A turn is a case's place among those of the shard.
class Crew {
 public:
  Crew(Cases& cases, const Limits& limits, Shard shard, int jobs, uint64_t first_turn);

  // No turn from `end` on is started, and that many workers leave their processors to others.
  void allow(uint64_t end, size_t resting);
  // Reads what the workers have sent, and replaces the dead.
  void collect();
  // The result of the next turn, once it is there.
  std::optional<CaseResult> take();

  [[nodiscard]] bool owes_results() const { return next_result_ < board_[0].next_turn; }
  [[nodiscard]] std::vector<const Child*> children() const;

 private:
  struct Board {
    std::atomic<uint64_t> next_turn;
    std::atomic<uint64_t> end;
    std::atomic<size_t> resting;
  };
  static constexpr uint64_t no_turn = -1;
  struct alignas(64) Seat {
    std::atomic<uint64_t> turn = no_turn;  // a worker that dies leaves it for the next
  };
  struct Worker {
    std::unique_ptr<Child> child;
    int deaths_in_a_row = 0;
  };
  // The case that a worker died in.
  struct Legacy {
    uint64_t turn;
    std::string failure;  // empty if the machine may be to blame
  };
  struct Arrival {
    CaseResult result;
    bool complete = false;
  };

  [[nodiscard]] uint64_t index_of(uint64_t turn) const { return turn * shard_.count + shard_.number - 1; }
  void start(size_t seat, const std::optional<Legacy>& legacy);
  void replace(size_t seat);
  void receive(Worker& worker, std::string_view message);

  // These run in the workers.
  void work(size_t seat, const std::optional<Legacy>& legacy, const Child::Send& send) const;
  [[nodiscard]] uint64_t claim_turn(size_t seat) const;
  void investigate(uint64_t turn, const std::string& failure, const Child::Send& send) const;

  Cases* cases_;
  Limits limits_;
  Shard shard_;
  SharedArray<Board> board_{1};
  SharedArray<Seat> seats_;
  std::vector<Worker> workers_;
  uint64_t next_result_;
  std::map<uint64_t, Arrival> arrivals_;  // by turn
};

}  // namespace nestsmith::fuzz
