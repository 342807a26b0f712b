#pragma once

#include <nestsmith/fuzz/finding.h>

#include <nlohmann/json.hpp>

#include "output.h"

namespace nestsmith::cli {

inline Json finding_json(const fuzz::Finding& finding, const std::filesystem::path& folder) {
  return {{"dir", folder.string()},
          {"id", finding.group()},
          {"kind", name_of(finding.kind)},
          {"culprit", name_of(finding.culprit)},
          {"step", finding.steps.empty() ? Json() : Json(finding.steps.back())},
          {"detail", finding.detail}};
}

}  // namespace nestsmith::cli
