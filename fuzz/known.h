#pragma once
// The list of groups that do not fail a campaign.

#include <set>
#include <string>

namespace nestsmith::fuzz {

// The first word of each line is a group's id or a finding's folder, and more may follow after commas. The
// rest of the line, and all from a `#`, is a note. Throws Error if the file cannot be read, or at a word that
// cannot be an id.
std::set<std::string> read_known(const std::string& path);

}  // namespace nestsmith::fuzz
