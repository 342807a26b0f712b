#include <fmt/core.h>
#include <nestsmith/fuzz/known.h>
#include <nestsmith/ir/error.h>

#include <algorithm>
#include <sstream>

namespace nestsmith::fuzz {

std::set<std::string> read_known(const std::string& path) {
  Source source = Source::read(path);
  if (source.text.starts_with(byte_order_mark)) source.text.erase(0, byte_order_mark.size());
  if (source.text.find('\0') != std::string::npos)
    throw Error(fmt::format("{} is not UTF-8 text; save it as that", source.name));
  std::set<std::string> ids;
  std::istringstream lines(source.text);
  uint32_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::string id;
    if (!(std::istringstream(line.substr(0, line.find('#'))) >> id)) continue;
    if (id.size() > 1 && std::string_view(":,;").find(id.back()) != std::string_view::npos) id.pop_back();
    if (!std::ranges::all_of(id,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; })) {
      throw Error(fmt::format("{}:{}: '{}' is not a group's id, which has only letters, digits, '-' and '_'",
                              source.name, number, id));
    }
    ids.insert(id);
  }
  return ids;
}

}  // namespace nestsmith::fuzz
