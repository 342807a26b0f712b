#pragma once
// Running many cases in long-lived worker processes, under a supervisor that outlives their crashes.

#include <nestsmith/fuzz/cases.h>
#include <nestsmith/fuzz/finding_store.h>

namespace nestsmith::fuzz {

struct CampaignReport {
  // Unless the run was interrupted, these are the cases from 0 up, whatever the number of jobs.
  uint64_t cases = 0;
  uint64_t inconclusive = 0;
  uint64_t fingerprinted = 0;
  uint64_t proved = 0;  // of those
  uint64_t digest = 0;
  double seconds = 0;
  double cpu_seconds = 0;  // only in the final report
  bool interrupted = false;
  std::vector<StepCount> steps;        // in the order of the step list
  std::vector<StepAudit> audit;        // likewise; only in the final report, if the plan asks for it
  std::vector<FindingGroup> findings;  // in order of name

  [[nodiscard]] StepCount all_steps() const;
  [[nodiscard]] uint64_t failed_cases() const;
};

struct CampaignOptions {
  // It ends at whichever limit comes first.
  uint64_t cases = std::numeric_limits<int64_t>::max();
  double seconds = std::numeric_limits<double>::infinity();
  int jobs = 1;
  std::filesystem::path out = "findings";      // made when there is a finding
  double hang_seconds = default_hang_seconds;  // more for kernels that are slow as given

  // Each may be empty. The first is called about ten times a second, and ends the run by returning false.
  std::function<bool(const CampaignReport&)> on_progress;
  std::function<void(const FindingGroup&)> on_new_group;
};

// It forks, so the caller should have no other threads running. Throws Error if findings could not be saved
// in `out`, and std::system_error if the system fails it.
CampaignReport run_campaign(CasePlan plan, const CampaignOptions& options);

}  // namespace nestsmith::fuzz
