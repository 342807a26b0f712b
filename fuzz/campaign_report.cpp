#include <nestsmith/fuzz/campaign_report.h>

#include <algorithm>

namespace nestsmith::fuzz {

StepCount CampaignReport::all_steps() const {
  StepCount total;
  for (const StepCount& step : steps) {
    total.applied += step.applied;
    total.refused += step.refused;
  }
  return total;
}

uint64_t CampaignReport::failed_cases() const {
  uint64_t total = 0;
  for (const FindingGroup& group : findings) total += group.count;
  return total;
}

double CampaignReport::fired_percent() const {
  return cases == 0 ? 0 : 100 * static_cast<double>(fired) / static_cast<double>(cases);
}

bool CampaignReport::passed() const {
  return !fired_too_seldom() && std::ranges::all_of(findings, &FindingGroup::known);
}

}  // namespace nestsmith::fuzz
