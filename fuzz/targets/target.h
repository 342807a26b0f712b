#pragma once
// Whose transforms a campaign tests.

#include <nestsmith/fuzz/failure.h>
#include <nestsmith/transforms/step_list.h>

#include <filesystem>

namespace nestsmith::fuzz {

// In scripts and counts, the step that hands the kernel to a target.
constexpr std::string_view target_step = "target";

struct Target {
  std::string name = "self";        // as --target spells it
  std::filesystem::path directory;  // where its command runs

  [[nodiscard]] bool is_self() const { return name == "self"; }
};

// Its command runs in the current directory. Throws Error if there is no such target or program.
Target parse_target(std::string_view name);

// The steps, and `target_step` unless the target is `self`. That step is refused if the target declines, and
// throws StepFailure if it fails or passes a limit.
StepList with_target(StepList steps, const Target& target, const Limits& limits);

}  // namespace nestsmith::fuzz
