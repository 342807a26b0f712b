// What a finding says of itself.

#include <fmt/format.h>
#include <nestsmith/fuzz/finding.h>
#include <nestsmith/ir/hash.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace nestsmith::fuzz {
namespace {

// A message may quote these from one kernel, and not from a smaller one.
constexpr std::string_view kernel_words =
    "kernel relaxed without assume out inout tmp for vector parallel independent else likely unlikely let "
    "movable "
    "iterative true false inf nan min max abs floor sqrt fma exp log pow sin cos tanh";

constexpr std::string_view filler_words = "the and with that its has was are gave invalid command";

// Beside the first line. The outer frames of a traceback vary with the kernel.
constexpr size_t telling_last_lines = 3;

bool is_word_letter(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* start = text.begin();
       (start = std::find_if(start, text.end(), is_word_letter)) != text.end();) {
    const auto* const end = std::find_if_not(start, text.end(), is_word_letter);
    words.emplace_back(std::exchange(start, end), end);
  }
  return words;
}

std::string without_quotations(std::string text) {
  for (size_t start = 0; (start = text.find('\'', start)) != std::string::npos; ++start) {
    const size_t end = text.find_first_of("'\n", start + 1);
    const bool is_apostrophe = start > 0 && is_word_letter(text[start - 1]);
    if (!is_apostrophe && end != std::string::npos && text[end] == '\'')
      text.replace(start, end + 1 - start, " ");
  }
  return text;
}

std::vector<std::string> telling_words(std::string_view line, const std::set<std::string_view>& quoted) {
  std::vector<std::string> kept;
  std::string_view previous;
  for (const std::string_view word : words_in(line)) {
    const std::string_view stem = word.substr(0, word.find('_'));
    const bool has_digit = word.find_first_of("0123456789") != std::string_view::npos;
    if (has_digit ? previous == "signal" || previous == "code" : stem.size() >= 3 && !quoted.contains(stem))
      kept.emplace_back(word);
    previous = word;
  }
  return kept;
}

}  // namespace

std::string_view Finding::guilty_step() const {
  if (steps.empty()) return {};
  return std::string_view(steps.back()).substr(0, steps.back().find(' '));
}

std::string Finding::script() const {
  return steps.empty() ? "" : fmt::format("{}\n", fmt::join(steps, "\n"));
}

std::vector<std::string> Finding::gist() const {
  if (kind != FailureKind::Crash && kind != FailureKind::InvalidKernel) return {};
  std::set<std::string_view> quoted;
  for (const std::string_view text : {std::string_view(kernel), kernel_words, filler_words}) {
    for (const std::string_view word : words_in(text)) quoted.insert(word.substr(0, word.find('_')));
  }
  std::vector<std::vector<std::string>> lines;
  std::istringstream message(without_quotations(detail));
  for (std::string line; std::getline(message, line);) {
    std::vector<std::string> words = telling_words(line, quoted);
    if (lines.empty() || !words.empty()) lines.push_back(std::move(words));
  }
  if (lines.size() > 1 + telling_last_lines) lines.erase(lines.begin() + 1, lines.end() - telling_last_lines);
  std::vector<std::string> kept;
  for (const std::vector<std::string>& line : lines) {
    for (const std::string& word : line) {
      if (std::ranges::count(kept, word) == 0) kept.push_back(word);
    }
  }
  return kept;
}

std::string as_id(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return text;
}

// A fault in what runs a kernel shows after any step.
std::string Finding::signature() const {
  std::string name =
      fmt::format("{}-{}", name_of(kind), culprit == Culprit::Step ? guilty_step() : name_of(culprit));
  if (const std::vector<std::string> words = gist(); !words.empty())
    name += fmt::format("-{:04x}", hash_text(fmt::to_string(fmt::join(words, " "))) >> 48U);
  return as_id(name);
}

std::string Finding::describe() const {
  std::string place =
      steps.empty() ? "the untransformed kernel" : fmt::format("step {}, '{}'", steps.size(), steps.back());
  if (culprit != Culprit::Step) {
    const std::string runner = culprit == Culprit::Interpreter ? "the interpreter"
                               : trial.isa ? fmt::format("the native back end ({})", name_of(*trial.isa))
                                           : "the native back end";
    place = fmt::format("{}, {} {}", runner, steps.empty() ? "on" : "first after", place);
  } else if (guilty_step() == target_step && !target.is_self()) {
    place = fmt::format("the target '{}'", target.name);
  }
  std::string text = fmt::format("{} in {}\n  {}\n", name_of(kind), place, detail);
  std::vector<std::string> sizes;
  for (const Size& size : trial.sizes) sizes.push_back(fmt::format("{} = {}", size.name.text(), size.value));
  if (!sizes.empty()) text += fmt::format("  at {}\n", fmt::join(sizes, ", "));
  return text + fmt::format("  from {}\n", origin);
}

}  // namespace nestsmith::fuzz
