#include <fmt/format.h>
#include <nestsmith/env/actions/action_space.h>

#include <algorithm>
#include <ranges>
#include <sstream>

namespace nestsmith {
namespace {

// With one space between its words, and none around them.
std::string with_tidy_spaces(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string tidy;
  for (std::string word; words >> word;) tidy.append(tidy.empty() ? "" : " ").append(word);
  return tidy;
}

}  // namespace

void ActionSpace::add_stop() {
  flags.emplace_back("stop");
  descriptions.emplace_back("Ends the episode.");
}

void ActionSpace::check(int64_t action) const {
  if (action < 0 || action >= size())
    throw Error(fmt::format("there is no action {}: those of {} are 0 to {}", action, name, stop()));
}

int ActionSpace::action_named(std::string_view flag) const {
  if (flag.starts_with('-')) flag.remove_prefix(1);
  const auto found = std::ranges::find(flags, flag);
  if (found != flags.end()) return static_cast<int>(found - flags.begin());
  const std::vector<std::string_view> known(flags.begin(), flags.end());
  throw Error(fmt::format("{} has no action '{}'{}", name, flag, suggestion(flag, known)));
}

std::string ActionSpace::to_string(std::span<const int> actions) const {
  std::string commandline;
  for (const int action : actions) {
    check(action);
    commandline.append(commandline.empty() ? "" : "; ").append(flags[action]);
  }
  return commandline;
}

std::vector<int> ActionSpace::from_string(std::string_view commandline) const {
  std::string text(commandline);
  std::ranges::replace(text, '\n', ';');
  std::vector<int> actions;
  for (const auto part : std::views::split(text, ';')) {
    const std::string flag = with_tidy_spaces({part.begin(), part.end()});
    if (!flag.empty()) actions.push_back(action_named(flag));
  }
  return actions;
}

bool ActionSpace::reads(std::string_view commandline) const {
  try {
    std::ignore = from_string(commandline);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const ActionSpace* const> action_spaces() {
  static const std::array spaces = {&pass_order_space(), &schedule_space()};
  return spaces;
}

}  // namespace nestsmith
