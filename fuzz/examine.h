#pragma once
// From a history that fails to a finding.

#include <nestsmith/fuzz/isolate.h>
#include <nestsmith/transforms/script.h>

namespace nestsmith::fuzz {

// As a script spells them.
std::vector<std::string> first_steps(const History& history, size_t count);

// The first bad step of a history, if any, as a finding that starts from `blank`'s kernel and origin.
std::optional<Finding> examine(const History& history, const Reference& reference, std::optional<Isa> isa,
                               Finding blank, const Announce& announce);

}  // namespace nestsmith::fuzz
