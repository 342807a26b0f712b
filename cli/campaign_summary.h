#pragma once
// A campaign's report, for people and as JSON.

#include <nestsmith/fuzz/campaign.h>

#include "output.h"

namespace nestsmith::cli {

// One line.
std::string progress_text(const fuzz::CampaignReport& report);

std::string summary_text(const fuzz::CampaignReport& report, const StepList& steps);
Json summary_json(const fuzz::CampaignReport& report, const StepList& steps, uint64_t seed);

}  // namespace nestsmith::cli
