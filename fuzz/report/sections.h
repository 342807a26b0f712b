#pragma once
// The larger parts of the page. Their classes are those of style.h.

#include <nestsmith/fuzz/campaign_report.h>
#include <nestsmith/fuzz/report/markup.h>

namespace nestsmith::fuzz::report {

Markup findings_section(const CampaignReport& report);
Markup timeline_section(const CampaignReport& report);
Markup pairs_section(const CampaignReport& report);

// "finding-3": the id on the page of one of the report's groups.
inline std::string anchor_of(const CampaignReport& report, const FindingGroup& group) {
  return fmt::format("finding-{}", &group - report.findings.data() + 1);
}

// In place of what there is none of.
inline Markup empty_note(std::string_view text) { return markup(R"(<p class="card empty">{}</p>)", text); }

}  // namespace nestsmith::fuzz::report
