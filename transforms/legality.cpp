#include <nestsmith/ir/analysis/work_limit.h>
#include <nestsmith/transforms/legality.h>

namespace nestsmith {

Refusal refusal_for(const Conflict& conflict, std::string hint) {
  const Access& second = conflict.second;
  if (QuickVerdicts::in_force()) return {Refusal::Kind::Unproven, {}, {}, second.buffer};
  const std::string_view noun = second.update() ? "update" : second.writes ? "write" : "read";
  const bool alike = conflict.first.writes == second.writes;
  std::string reason = conflict.describe();
  if (conflict.certain)
    reason.append(alike ? "; the later " : "; the ").append(noun).append(" would come first");

  const std::optional<Op> a = conflict.first.update();
  const std::optional<Op> b = second.update();
  const Type element = second.scope.buffer(second.buffer)->type;
  if (a && b && updates_commute(*a, *b, element, true) &&
      !updates_commute(*a, *b, element, second.scope.kernel()->relaxed)) {
    hint = "reordering a float reduction changes its rounding; mark the kernel 'relaxed' to allow that";
  }
  return {conflict.certain ? Refusal::Kind::Illegal : Refusal::Kind::Unproven, std::move(reason),
          std::move(hint), second.buffer, conflict.sizes};
}

}  // namespace nestsmith
