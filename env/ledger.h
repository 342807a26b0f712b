#pragma once
// The accounts of one episode's rewards. Each reward is a difference of totals, and a total depends only on
// the first and the current kernel, so it is the same to the last bit however the actions were grouped.

#include <nestsmith/env/rewards.h>

namespace nestsmith {

class Ledger {
 public:
  Ledger(Benchmark benchmark, Kernel start) : benchmark_(std::move(benchmark)), start_(std::move(start)) {}

  // The reward from the start to this kernel. Throws CostError, and pays nothing out.
  double total(const RewardSpace& space, const Kernel& kernel, bool cached);
  // Brings what has been paid up to `total`, and gives the difference.
  double pay(const RewardSpace& space, double total, bool counts_for_episode);
  // The total at which the episode's reward is the space's error value.
  [[nodiscard]] double total_after_error(const RewardSpace& space) const;
  [[nodiscard]] double episode_reward(const RewardSpace& space) const;

 private:
  struct Known {
    std::optional<double> first;
    uint64_t kernel = 0;  // the hash of the last one that was costed
    double last = 0;
  };
  struct Account {
    const RewardSpace* space;
    double paid = 0;
    double paid_aside = 0;  // to reads that do not count for the episode
    std::optional<double> scale;
  };

  Account& account_of(const RewardSpace& space);
  [[nodiscard]] Account find(const RewardSpace& space) const;

  Benchmark benchmark_;
  Kernel start_;
  std::array<Known, 4> costs_;
  std::vector<Account> accounts_;
};

}  // namespace nestsmith
