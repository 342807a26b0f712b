#pragma once
// Evolves schedules: changes a decision or a few in a good one, and keeps what measures well.

#include <nestsmith/tune/schedule.h>
#include <nestsmith/tune/track.h>
#include <nestsmith/tune/tune.h>

#include <unordered_set>

namespace nestsmith::tuning {

struct Candidate {
  Choices choices;
  History history;
  double seconds = 0;  // as if the machine had been at its fastest
};

class Search {
 public:
  Search(Kernel start, const Track& track, const Machine& machine, StepMemo& memo, const TuneOptions& options)
      : start_(std::move(start)),
        track_(track),
        machine_(machine),
        memo_(memo),
        options_(options),
        random_(options.seed) {}

  // Drafts one more schedule, and measures it unless it is known or hopeless. False once none is left to
  // find.
  bool advance();

  // The fastest first.
  [[nodiscard]] const std::vector<Candidate>& ranking() const { return ranking_; }
  [[nodiscard]] int64_t trials() const { return trials_; }
  [[nodiscard]] int64_t pruned() const { return pruned_; }

 private:
  [[nodiscard]] Choices next_choices();
  [[nodiscard]] bool is_worth_a_run(const Kernel& kernel);
  void retime_leader();
  [[nodiscard]] double scaled_seconds(const Kernel& kernel);
  void admit(Candidate candidate);

  Kernel start_;
  const Track& track_;
  Machine machine_;
  StepMemo& memo_;
  const TuneOptions& options_;
  Random random_;
  std::vector<Candidate> ranking_;
  std::optional<Choices> first_;
  std::unordered_set<uint64_t> seen_;  // of choices, and of kernels
  std::optional<double> best_cycles_;
  double slowdown_ = 1;  // of the machine, by the last timing of the leader
  int repeats_ = 0;
  int64_t trials_ = 0;
  int64_t pruned_ = 0;
};

}  // namespace nestsmith::tuning
