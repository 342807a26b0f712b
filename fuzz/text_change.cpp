#include <fmt/core.h>
#include <nestsmith/fuzz/reducer/operator_names.h>
#include <nestsmith/fuzz/text_change.h>

#include <algorithm>
#include <ranges>

namespace nestsmith::fuzz {
namespace {

size_t occurrences_of(std::string_view part, std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

}  // namespace

std::string lost_operator(std::string_view before, std::string_view after) {
  // The rarest come last in the table, and tell the most.
  for (const OpInfo& op : std::views::reverse(all_ops())) {
    const std::string plain =
        is_builtin_function(op.op) ? fmt::format("{}(", op.text) : fmt::format(" {} ", op.text);
    if (op.arity == 1 && !is_builtin_function(op.op)) continue;
    for (const std::string& form : {plain, fmt::format(" {}= ", op.text)}) {
      if (occurrences_of(form, after) < occurrences_of(form, before)) return std::string(word_for(op.op));
    }
  }
  return "";
}

std::string_view changed_place(std::string_view before, std::string_view after) {
  if (before == after || std::ranges::count(before, '\n') != std::ranges::count(after, '\n')) return {};
  std::string_view line = before.substr(0, std::ranges::mismatch(before, after).in1 - before.begin());
  line.remove_prefix(line.rfind('\n') + 1);
  line.remove_prefix(std::min(line.find_first_not_of(" }"), line.size()));
  if (line.starts_with("for ")) return "bound";
  if (line.starts_with("if ") || line.starts_with("else if ")) return "guard";
  return std::ranges::count(line, '[') > std::ranges::count(line, ']') ? "subscript" : "value";
}

}  // namespace nestsmith::fuzz
