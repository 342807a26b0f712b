#pragma once
// The counts over a campaign's first cases.

#include <nestsmith/fuzz/campaign_report.h>
#include <nestsmith/fuzz/case_record.h>

#include <map>

namespace nestsmith::fuzz {

// Of one step, on affine kernels or on the others.
struct AuditTotals {
  struct Example {
    int64_t nodes;
    uint64_t index;  // of the case, which is drawn again for the report
  };

  AuditCount count;
  std::vector<Example> smallest;  // needless refusals
};

struct StepTotals {
  StepCount count;
  std::vector<uint64_t> followers;            // how often each step was applied right after this one
  std::map<uint64_t, RefusalCount> refusals;  // by kind and pattern
  AuditTotals affine, other;
};

struct Totals {
  uint64_t cases = 0;
  uint64_t fired = 0;
  uint64_t inconclusive = 0;
  uint64_t fingerprinted = 0;
  uint64_t proved = 0;
  uint64_t digest = 0;  // a sum, so that those of shards add up
  std::vector<StepTotals> steps;
  std::vector<Moment> timeline;
  Moment latest;

  explicit Totals(size_t step_kinds = 0);

  // Cases must come in order, so that the first example of anything is the same at any job count.
  void add(CaseRecord record);
  void note(const Moment& now);
  void copy_to(CampaignReport& report) const;
};

}  // namespace nestsmith::fuzz
