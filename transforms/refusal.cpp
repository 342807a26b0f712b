#include <fmt/core.h>
#include <nestsmith/transforms/refusal.h>

namespace nestsmith {

std::string_view name_of(Refusal::Kind kind) {
  constexpr auto names = std::to_array<std::string_view>({"illegal", "unproven", "unsupported"});
  return names[static_cast<size_t>(kind)];
}

std::string describe(std::string_view step, const Refusal& refusal) {
  std::string text = fmt::format("cannot {}: {}\n  {}", step, name_of(refusal.kind), refusal.reason);
  if (!refusal.hint.empty()) text += "\n  hint: " + refusal.hint;
  return text;
}

}  // namespace nestsmith
