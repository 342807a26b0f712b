#include <nestsmith/fuzz/report/diff.h>
#include <nestsmith/fuzz/report/listing.h>
#include <nestsmith/fuzz/report/wording.h>

namespace nestsmith::fuzz::report {
namespace {

// This keeps the page quick to write and to open.
constexpr size_t most_listing_rows = 300;
constexpr size_t context_lines = 8;

Markup gap_row(const std::string& text) {
  return markup(R"(<tr class="gap"><td colspan="4">{}</td></tr>)", text);
}

Markup listing_row(const std::vector<DiffLine>& lines, size_t index) {
  static constexpr std::array classes = {"kept", "removed", "added"};
  static constexpr std::array signs = {"", "−", "+"};
  const DiffLine& line = lines[index];
  Markup code;
  for (const LinePart& part : changed_parts(lines, index)) {
    const std::string text = clipped(part.text, longest_shown_line);
    code += part.changed ? markup("<mark>{}</mark>", text) : markup("{}", text);
  }
  const auto number = [](size_t value) { return value == 0 ? std::string() : std::to_string(value); };
  const auto edit = static_cast<size_t>(line.edit);
  return markup("<tr class=\"{}\"><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n", classes[edit],
                number(line.before), number(line.after), signs[edit], code);
}

// Long runs are cut in the middle: of kept lines if `folds`, and of removed ones, to leave room for the
// added.
Markup listing(const std::vector<DiffLine>& lines, bool folds) {
  Markup rows;
  size_t shown = 0;
  size_t index = 0;
  const auto show_up_to = [&](size_t end) {
    for (; index < end && shown < most_listing_rows; ++index, ++shown) rows += listing_row(lines, index);
  };
  while (index < lines.size() && shown < most_listing_rows) {
    const Edit edit = lines[index].edit;
    size_t end = index;
    while (end < lines.size() && lines[end].edit == edit) ++end;
    const size_t margin = edit == Edit::Kept ? context_lines : most_listing_rows / 6;
    if (folds && end - index > 3 * margin) {
      show_up_to(index + margin);
      rows += gap_row(quantity(end - margin - index, edit == Edit::Kept ? "unchanged line" : "more line"));
      index = end - margin;
    }
    show_up_to(end);
  }
  if (index < lines.size()) rows += gap_row(quantity(lines.size() - index, "more line"));
  return markup(R"(<div class="scroll"><table class="listing">{}</table></div>)", rows);
}

}  // namespace

Markup open_if(bool open) { return open ? markup(R"( open="")") : Markup(); }

Markup stage(std::string_view label, std::string_view step, const Markup& note, const Markup& content,
             bool guilty, bool open) {
  return markup(
      R"(<details class="stage{}"{}><summary><b>{}</b><code>{}</code><span>{}</span></summary>{}</details>)",
      guilty ? " guilty" : "", open_if(open), label, clipped(step, longest_shown_line), note, content);
}

Markup kernel_stage(std::string_view kernel) {
  std::vector<DiffLine> lines = diff_lines(kernel, kernel);
  for (DiffLine& line : lines) line.before = 0;
  return stage("Kernel", "", markup("{}", quantity(lines.size(), "line")), listing(lines, /*folds=*/false),
               /*guilty=*/false, /*open=*/true);
}

ChangeListing change_listing(std::string_view before, std::string_view after) {
  const std::vector<DiffLine> lines = diff_lines(before, after);
  return {markup(R"(<span class="plus">+{}</span><span class="minus">−{}</span>)",
                 std::ranges::count(lines, Edit::Added, &DiffLine::edit),
                 std::ranges::count(lines, Edit::Removed, &DiffLine::edit)),
          listing(lines, /*folds=*/true)};
}

}  // namespace nestsmith::fuzz::report
