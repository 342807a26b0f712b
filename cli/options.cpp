#include "options.h"

#include <fmt/format.h>
#include <nestsmith/ir/error.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace nestsmith::cli {

uint64_t parse_number(std::string_view text, uint64_t lo, uint64_t hi) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < lo || value > hi) {
    throw Error(fmt::format("expected a whole number from {} to {}, not '{}'", lo, hi, text));
  }
  return value;
}

size_t parse_choice(std::string_view word, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    throw Error(
        fmt::format("expected one of {}, not '{}'{}", fmt::join(words, ", "), word, suggestion(word, words)));
  }
  return found - words.begin();
}

double parse_percent(std::string_view text) {
  const std::string_view digits = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
  double percent = -1;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), percent).ptr;
  if (end == digits.data() + digits.size() && percent >= 0 && percent <= 100) return percent;
  throw Error(fmt::format("'{}' is not a percentage from 0 to 100", text));
}

double parse_duration(std::string_view text) {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>(
      {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}});
  double count = 0;
  const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
  for (const auto& [unit, seconds] : units) {
    if (unit == std::string_view(end, text.end()) && std::isfinite(count) && count > 0)
      return count * seconds;
  }
  throw Error(fmt::format("expected a time above zero, such as 200ms, 60s, 10m or 2h, not '{}'", text));
}

void Options::flag(std::string names, bool& target, std::string help) {
  add({std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }});
}

void Options::text(std::string names, std::string placeholder, std::string& target, std::string help) {
  add({std::move(names), std::move(placeholder), std::move(help), [&target](const std::string& value) {
         if (value.empty()) throw Error("the value is empty");
         target = value;
       }});
}

void Options::duration(std::string names, double& seconds, std::string help) {
  add({std::move(names), "TIME", std::move(help),
       [&seconds](const std::string& value) { seconds = parse_duration(value); }});
}

void Options::repeated(std::string names, std::string placeholder, std::string help,
                       std::function<void(const std::string&)> read) {
  add({std::move(names), std::move(placeholder), std::move(help), std::move(read)});
  all_.back().repeats = true;
}

void Options::positional(std::string name, std::string& target, std::string help) {
  text(std::move(name), "", target, std::move(help));
  all_.back().required = true;
}

void Options::positional(std::string name, std::vector<std::string>& target, std::string help) {
  repeated(std::move(name), "", std::move(help),
           [&target](const std::string& value) { target.push_back(value); });
}

std::string Options::alternatives(std::span<const std::string_view> words) {
  return fmt::to_string(fmt::join(words, "|"));
}

}  // namespace nestsmith::cli
