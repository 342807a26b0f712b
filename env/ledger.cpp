#include <nestsmith/env/ledger.h>

#include <algorithm>
#include <utility>

namespace nestsmith {

Ledger::Account& Ledger::account_of(const RewardSpace& space) {
  const auto found = std::ranges::find(accounts_, &space, &Account::space);
  return found != accounts_.end() ? *found : accounts_.emplace_back(Account{&space});
}

Ledger::Account Ledger::find(const RewardSpace& space) const {
  const auto found = std::ranges::find(accounts_, &space, &Account::space);
  return found != accounts_.end() ? *found : Account{&space};
}

double Ledger::total(const RewardSpace& space, const Kernel& kernel, bool cached) {
  const auto cost_of = [&](const Kernel& state) { return benchmark_.costs().of(space.cost, state, cached); };
  Known& known = costs_[static_cast<size_t>(space.cost)];
  if (!known.first) {
    const double first = cost_of(start_);
    known = {first, start_.hash(), first};
  }
  if (known.kernel != kernel.hash()) {
    known.last = cost_of(kernel);
    known.kernel = kernel.hash();
  }
  Account& account = account_of(space);
  if (!account.scale) account.scale = space.scale(benchmark_, *known.first);
  return (*known.first - known.last) / *account.scale;
}

double Ledger::pay(const RewardSpace& space, double total, bool counts_for_episode) {
  Account& account = account_of(space);
  const double reward = total - std::exchange(account.paid, total);
  if (!counts_for_episode) account.paid_aside += reward;
  return reward;
}

double Ledger::total_after_error(const RewardSpace& space) const {
  return RewardSpace::default_value + find(space).paid_aside;
}

double Ledger::episode_reward(const RewardSpace& space) const {
  const Account account = find(space);
  return account.paid - account.paid_aside;
}

}  // namespace nestsmith
