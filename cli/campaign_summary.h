#pragma once
// A campaign's report, for people and as JSON.

#include <nestsmith/fuzz/campaign_report.h>

#include "output.h"

namespace nestsmith::cli {

// One line.
std::string progress_text(const fuzz::CampaignReport& report);

std::string summary_text(const fuzz::CampaignReport& report);
Json summary_json(const fuzz::CampaignReport& report);

}  // namespace nestsmith::cli
