#pragma once
// Running many cases in long-lived worker processes, under a supervisor that outlives their crashes.

#include <nestsmith/fuzz/campaign_report.h>
#include <nestsmith/fuzz/case_plan.h>
#include <nestsmith/fuzz/reduce.h>

#include <set>

namespace nestsmith::fuzz {

struct CampaignOptions {
  // It ends at whichever limit comes first.
  uint64_t cases = std::numeric_limits<int64_t>::max();  // of all the shards together
  double seconds = std::numeric_limits<double>::infinity();
  uint64_t max_findings = std::numeric_limits<int64_t>::max();  // failed cases that are not known
  int jobs = 1;
  std::filesystem::path out = "findings";
  Limits limits;  // the time is longer for kernels that are slow as given
  Shard shard;
  double reduce_seconds = default_reduce_seconds;  // for each finding
  std::set<std::string> known;                     // ids of groups
  double min_fired_percent = 0;
  std::filesystem::path junit;  // if not empty, where a JUnit report goes

  double cpu_seconds_spent = 0;  // on making the plan; the report counts them too

  // Each may be empty. The first is called about ten times a second, and ends the run by returning false.
  std::function<bool(const CampaignReport&)> on_progress;
  // Once the group's finding is reduced and saved.
  std::function<void(const FindingGroup&)> on_new_group;
  // Says that an earlier run is resumed, or why not.
  std::function<void(const std::string&)> on_note;
};

// "2/8". Throws Error for anything else.
Shard parse_shard(std::string_view text);

// If `out` holds an unfinished campaign with this plan, shard and limits, it goes on where that stopped.
// It forks, so the caller should have no other threads running. Throws Error if `out` cannot be written or
// the same campaign is running there, and std::system_error if the system fails it.
CampaignReport run_campaign(CasePlan plan, const CampaignOptions& options);

}  // namespace nestsmith::fuzz
