#pragma once
// What a failure's message says, apart from the particulars of one case.

#include <nestsmith/fuzz/finding.h>

namespace nestsmith::fuzz {

// The kind and a few words of Finding::gist(), with a hash that stands for the rest.
std::string message_id(Finding finding);

}  // namespace nestsmith::fuzz
