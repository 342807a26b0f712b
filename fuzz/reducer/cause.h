#pragma once
// Names the cause of a reduced finding.

#include <nestsmith/fuzz/reducer/search.h>

namespace nestsmith::fuzz {

// The id of the finding's group. Experiments run in child processes, within the plan's limits.
std::string cause_of(const Finding& finding, const SearchPlan& plan);

}  // namespace nestsmith::fuzz
