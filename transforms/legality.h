#pragma once
// Turns the dependence analysis's answers into refusals.

#include <nestsmith/ir/analysis/dependence.h>
#include <nestsmith/transforms/refusal.h>

namespace nestsmith {

// `hint` is used unless the conflict is one that `relaxed` would license.
Refusal refusal_for(const Conflict& conflict, std::string hint = {});

inline Verdict verdict_on(const std::optional<Conflict>& conflict, std::string hint = {}) {
  return conflict ? Verdict(refusal_for(*conflict, std::move(hint))) : std::nullopt;
}

}  // namespace nestsmith
