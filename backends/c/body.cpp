#include <nestsmith/backends/c/body.h>
#include <nestsmith/backends/c/prelude.h>

#include <algorithm>

namespace nestsmith::c {

void Body::open(std::string_view header) {
  line("{}{}{{", header, header.empty() ? "" : " ");
  ++depth_;
}

void Body::reopen(std::string_view header) {
  --depth_;
  open(fmt::format("}} {}", header));
}

void Body::close() {
  --depth_;
  line("}}");
}

void Body::place(std::vector<Line> lines) {
  for (Line& line : lines) lines_.push_back({depth_ + line.depth, std::move(line.text)});
}

std::string Body::name(Name original) {
  if (copy_ != 0 && std::ranges::contains(copied_, original))
    return fmt::format("ns_{}_{}", original.text(), copy_);
  Name& chosen = renamed_[original];
  if (chosen.empty() && !is_reserved(original.text())) chosen = original;
  if (chosen.empty()) {
    chosen = pool_.claim(Name("v_" + original.str()));
  }
  return chosen.str();
}

std::string Body::use(Name original) {
  used_[original] = true;
  return name(original);
}

size_t Body::blank_line() {
  lines_.push_back({depth_, {}});
  return lines_.size() - 1;
}

std::string Body::text() {
  for (const auto& [position, variable] : maybe_unused_) {
    if (!used_[variable]) fill(position, fmt::format("(void){};", name(variable)));
  }
  // Past this depth, indenting would only make the text grow.
  constexpr int deepest = 40;
  std::string text;
  for (const Line& line : lines_) {
    const int depth = line.text.starts_with('#') ? 0 : std::min(line.depth, deepest);
    if (!line.text.empty()) text.append(2 * depth, ' ').append(line.text) += '\n';
  }
  return text;
}

}  // namespace nestsmith::c
