#include <nestsmith/env/rewards.h>

#include <algorithm>
#include <limits>

namespace nestsmith {
namespace {

// A pipeline that saves less than this share of a time cannot be told from one that saves none.
constexpr double least_share_of_time = 0.03;

constexpr auto all_reward_spaces = std::to_array<RewardSpace>({
    {"Runtime", Cost::Runtime, RewardForm::Raw},
    {"RuntimeNorm", Cost::Runtime, RewardForm::Norm},
    {"RuntimeO3", Cost::Runtime, RewardForm::O3},
    {"RuntimeOz", Cost::Runtime, RewardForm::Oz},
    {"ModelledCost", Cost::Modelled, RewardForm::Raw},
    {"ModelledCostNorm", Cost::Modelled, RewardForm::Norm},
    {"ModelledCostO3", Cost::Modelled, RewardForm::O3},
    {"ModelledCostOz", Cost::Modelled, RewardForm::Oz},
    {"IrInstructionCount", Cost::IrInstructionCount, RewardForm::Raw},
    {"IrInstructionCountNorm", Cost::IrInstructionCount, RewardForm::Norm},
    {"IrInstructionCountO3", Cost::IrInstructionCount, RewardForm::O3},
    {"IrInstructionCountOz", Cost::IrInstructionCount, RewardForm::Oz},
    {"ObjectTextSizeBytes", Cost::ObjectTextSize, RewardForm::Raw},
    {"ObjectTextSizeNorm", Cost::ObjectTextSize, RewardForm::Norm},
    {"ObjectTextSizeO3", Cost::ObjectTextSize, RewardForm::O3},
    {"ObjectTextSizeOz", Cost::ObjectTextSize, RewardForm::Oz},
});

}  // namespace

std::pair<double, double> RewardSpace::range() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return {-infinity, form == RewardForm::Norm ? 1 : infinity};
}

std::optional<double> RewardSpace::success_threshold() const {
  return form == RewardForm::O3 || form == RewardForm::Oz ? std::optional(1.0) : std::nullopt;
}

double RewardSpace::scale(const Benchmark& benchmark, double first_cost) const {
  if (form == RewardForm::Raw) return 1;
  if (form == RewardForm::Norm) return first_cost > 0 ? first_cost : 1;
  const bool is_time = (cost == Cost::Runtime || cost == Cost::Modelled) && first_cost > 0;
  const double after = benchmark.baseline(cost, form == RewardForm::O3 ? Baseline::O3 : Baseline::Oz);
  return std::max(first_cost - after, is_time ? least_share_of_time * first_cost : 1);
}

std::span<const RewardSpace> reward_spaces() { return all_reward_spaces; }

}  // namespace nestsmith
