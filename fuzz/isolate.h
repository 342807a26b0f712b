#pragma once
// Looking for a finding in a child process, where even a crash or a hang can be pinned on one step.

#include <nestsmith/fuzz/finding.h>

namespace nestsmith::fuzz {

// Told, before each thing that might crash, what the finding would then be.
using Announce = std::function<void(const Finding&)>;
using Inquiry = std::function<std::optional<Finding>(const Announce&)>;

// In a `catch` of std::exception: what the exception means.
StepFailure caught_failure();

// What the inquiry returns. If instead it throws, dies or passes a limit, the finding that it announced last,
// with that as its kind. The time starts again at each announcement.
std::optional<Finding> isolate(const Inquiry& inquiry, const Limits& limits);

}  // namespace nestsmith::fuzz
