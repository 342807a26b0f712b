#pragma once
// A campaign as JUnit XML, for CI servers.

#include <nestsmith/fuzz/campaign_report.h>

namespace nestsmith::fuzz {

// Some test case in it fails exactly if `report.passed()` is false.
std::string junit_report(const CampaignReport& report);

}  // namespace nestsmith::fuzz
