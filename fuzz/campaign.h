#pragma once
// Running many cases in long-lived worker processes, under a supervisor that outlives their crashes.

#include <nestsmith/fuzz/campaign_report.h>
#include <nestsmith/fuzz/cases.h>

namespace nestsmith::fuzz {

struct CampaignOptions {
  // It ends at whichever limit comes first.
  uint64_t cases = std::numeric_limits<int64_t>::max();
  double seconds = std::numeric_limits<double>::infinity();
  int jobs = 1;
  std::filesystem::path out = "findings";  // made when there is a finding
  Limits limits;                           // the time is longer for kernels that are slow as given

  // Each may be empty. The first is called about ten times a second, and ends the run by returning false.
  std::function<bool(const CampaignReport&)> on_progress;
  std::function<void(const FindingGroup&)> on_new_group;
};

// It forks, so the caller should have no other threads running. Throws Error if findings could not be saved
// in `out`, and std::system_error if the system fails it.
CampaignReport run_campaign(CasePlan plan, const CampaignOptions& options);

}  // namespace nestsmith::fuzz
