#include <nestsmith/fuzz/report/diff.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

namespace nestsmith::fuzz::report {
namespace {

using Pieces = std::vector<std::string_view>;

// Comparing takes the product of the two lengths. Past this, all between the ends counts as replaced.
constexpr size_t most_comparisons = 250000;
constexpr size_t longest_compared_line = 1000;
constexpr size_t farthest_counterpart = 12;

// Where a run of additions or removals could stand in several places, it takes the last. A new block then
// does not open with the closing braces of the one before it.
void slide_down(std::vector<Edit>& edits, Edit edit, const Pieces& side) {
  size_t piece = 0;  // of `side`, at `at`
  size_t run = 0;    // of that edit, just before `at`
  for (size_t at = 0; at < edits.size(); ++at) {
    const bool slides = edits[at] == Edit::Kept && run > 0 && side[piece] == side[piece - run];
    if (edits[at] == edit || edits[at] == Edit::Kept) ++piece;
    if (slides) {
      std::swap(edits[at], edits[at - run]);
    } else {
      run = edits[at] == edit ? run + 1 : 0;
    }
  }
}

// By the longest common subsequence, with removals before additions.
void append_fewest_edits(std::span<const std::string_view> a, std::span<const std::string_view> b,
                         std::vector<Edit>& edits) {
  std::vector<uint32_t> table((a.size() + 1) * (b.size() + 1));
  const auto common_from = [&](size_t i, size_t j) -> uint32_t& { return table[i * (b.size() + 1) + j]; };
  for (size_t i = a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      common_from(i, j) = a[i] == b[j] ? common_from(i + 1, j + 1) + 1
                                       : std::max(common_from(i + 1, j), common_from(i, j + 1));
    }
  }
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    Edit edit = i < a.size() ? Edit::Removed : Edit::Added;
    if (i < a.size() && j < b.size()) {
      edit = a[i] == b[j]                                     ? Edit::Kept
             : common_from(i + 1, j) >= common_from(i, j + 1) ? Edit::Removed
                                                              : Edit::Added;
    }
    edits.push_back(edit);
    if (edit != Edit::Added) ++i;
    if (edit != Edit::Removed) ++j;
  }
}

std::vector<Edit> edits_between(const Pieces& before, const Pieces& after) {
  std::span a = before;
  std::span b = after;
  const size_t head = std::ranges::mismatch(a, b).in1 - a.begin();
  a = a.subspan(head);
  b = b.subspan(head);
  const size_t tail = std::ranges::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).in1 - a.rbegin();
  a = a.first(a.size() - tail);
  b = b.first(b.size() - tail);

  std::vector<Edit> edits(head, Edit::Kept);
  if (a.size() * b.size() > most_comparisons) {
    edits.insert(edits.end(), a.size(), Edit::Removed);
    edits.insert(edits.end(), b.size(), Edit::Added);
  } else {
    append_fewest_edits(a, b, edits);
  }
  edits.insert(edits.end(), tail, Edit::Kept);
  slide_down(edits, Edit::Removed, before);
  slide_down(edits, Edit::Added, after);
  return edits;
}

Pieces lines_of(std::string_view text) {
  Pieces lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

Pieces unindented(Pieces lines) {
  for (std::string_view& line : lines) line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return lines;
}

// Names, numbers and single signs. A character of several bytes is never cut.
Pieces words_of(std::string_view line) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  Pieces words;
  for (size_t start = 0; start < line.size();) {
    size_t end = start + 1;
    while (in_word(line[start]) && end < line.size() && in_word(line[end])) ++end;
    if (line[start] != ' ') words.push_back(line.substr(start, end - start));
    start = end;
  }
  return words;
}

// From 0 to 1: the share of their characters that two lines have in common, in any order.
double likeness(std::string_view a, std::string_view b) {
  std::array<int, 256> spare{};
  size_t total = 0;
  size_t shared = 0;
  for (const unsigned char c : a) {
    if (c == ' ') continue;
    ++spare[c];
    ++total;
  }
  for (const unsigned char c : b) {
    if (c == ' ') continue;
    if (spare[c]-- > 0) shared += 2;
    ++total;
  }
  return total == 0 ? 0 : static_cast<double>(shared) / static_cast<double>(total);
}

// The most similar line nearby on the other side, or an empty one.
std::string_view counterpart(const std::vector<DiffLine>& lines, size_t index) {
  const DiffLine& line = lines[index];
  std::string_view best;
  double best_likeness = 0;
  const size_t end = std::min(index + farthest_counterpart + 1, lines.size());
  for (size_t at = index - std::min(index, farthest_counterpart); at < end; ++at) {
    if (lines[at].edit == line.edit || lines[at].edit == Edit::Kept) continue;
    if (lines[at].text.size() > longest_compared_line) continue;
    if (const double value = likeness(line.text, lines[at].text); value > best_likeness) {
      best_likeness = value;
      best = lines[at].text;
    }
  }
  return best;
}

}  // namespace

std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after) {
  const Pieces old_lines = lines_of(before);
  const Pieces new_lines = lines_of(after);
  std::vector<DiffLine> lines;
  size_t old_number = 0;
  size_t new_number = 0;
  for (const Edit edit : edits_between(unindented(old_lines), unindented(new_lines))) {
    DiffLine line{edit};
    if (edit != Edit::Added) line.before = ++old_number;
    if (edit != Edit::Removed) line.after = ++new_number;
    line.text = edit == Edit::Removed ? old_lines[line.before - 1] : new_lines[line.after - 1];
    lines.push_back(line);
  }
  return lines;
}

std::vector<LinePart> changed_parts(const std::vector<DiffLine>& lines, size_t index) {
  const std::string_view text = lines[index].text;
  if (lines[index].edit == Edit::Kept || text.size() > longest_compared_line) return {{text}};
  const Pieces words = words_of(text);
  const Pieces other_words = words_of(counterpart(lines, index));
  std::vector<Edit> edits = edits_between(words, other_words);
  std::erase(edits, Edit::Added);
  // Lines that share only a few signs are unrelated, and marks all over them would be noise.
  const size_t kept = std::ranges::count(edits, Edit::Kept);
  if (other_words.empty() || 3 * kept < 2 * std::min(words.size(), other_words.size())) return {{text}};

  std::vector<LinePart> parts;
  size_t done = 0;
  const auto cut = [&](const char* at, bool changed) {
    const size_t end = at - text.data();
    if (end > done) parts.push_back({text.substr(done, end - done), changed});
    done = end;
  };
  for (size_t word = 0; word < words.size(); ++word) {
    if (edits[word] == Edit::Kept) continue;
    cut(words[word].begin(), false);
    while (word + 1 < words.size() && edits[word + 1] != Edit::Kept) ++word;
    cut(words[word].end(), true);
  }
  cut(text.end(), false);
  return parts;
}

}  // namespace nestsmith::fuzz::report
