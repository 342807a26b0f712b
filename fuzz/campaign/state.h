#pragma once
// All that a campaign needs to go on where it stopped, and its form in a file.

#include <nestsmith/fuzz/campaign/totals.h>
#include <nestsmith/fuzz/campaign/triage.h>

namespace nestsmith::fuzz {

struct CampaignState {
  Totals totals;
  Triage triage;
  // The findings' folders that the campaign wrote, each with a hash of its files.
  std::map<std::string, uint64_t> folders;
  bool finished = false;
};

// Steps are stored by name, so that another step list can read them.
std::string state_text(const CampaignState& state, std::span<const std::string> step_names);

// Throws Error if the text is no state of this format.
CampaignState parse_state(std::string_view text, std::span<const std::string> step_names);

}  // namespace nestsmith::fuzz
