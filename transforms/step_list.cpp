#include <fmt/core.h>
#include <nestsmith/transforms/passes/pass_steps.h>
#include <nestsmith/transforms/step_list.h>
#include <nestsmith/transforms/steps/steps.h>

#include <algorithm>

namespace nestsmith {

const StepList& StepList::builtin() {
  static const StepList list = [] {
    StepList steps;
    for (const auto kind : builtin_steps) steps.add(kind());
    for (const auto kind : pass_steps) steps.add(kind());
    return steps;
  }();
  return list;
}

void StepList::add(StepKind kind) {
  if (find(kind.info.name) != nullptr)
    throw Error(fmt::format("there is already a step '{}'", kind.info.name));
  kinds_.push_back(kind);
}

const StepKind* StepList::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(kinds_, [&](const StepKind& kind) { return kind.info.name == name; });
  return found == kinds_.end() ? nullptr : &*found;
}

}  // namespace nestsmith
