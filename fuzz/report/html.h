#pragma once
// A campaign as one web page, which has no script and loads nothing.

#include <nestsmith/fuzz/campaign_report.h>

namespace nestsmith::fuzz {

// Its links to the findings' folders are relative to `report.page`.
std::string html_report(const CampaignReport& report);

}  // namespace nestsmith::fuzz
