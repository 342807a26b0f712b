// Our code goes at the top of the file, where none of the user's macros can touch it.

#include <fmt/format.h>
#include <nestsmith/backends/c/emit.h>
#include <nestsmith/backends/c/kernel_writer.h>
#include <nestsmith/import/drop_in.h>
#include <nestsmith/import/guard.h>

#include <algorithm>
#include <ranges>
#include <sstream>

namespace nestsmith {
namespace {

// The words of a directive after its `#`; none for any other line.
std::vector<std::string> directive_words(std::string_view line) {
  const size_t start = line.find_first_not_of(" \t");
  if (start == std::string_view::npos || line[start] != '#') return {};
  std::istringstream words{std::string(line.substr(start + 1))};
  return std::views::istream<std::string>(words) | std::ranges::to<std::vector>();
}

size_t line_start(std::string_view text, size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

// A pragma must stay next to its loop.
size_t before_pragmas(std::string_view text, size_t loop) {
  size_t start = line_start(text, loop);
  if (text.find_first_not_of(" \t", start) != loop) return loop;
  for (size_t end = start; end > 0;) {
    const size_t above = line_start(text, end - 1);
    const std::string_view line = text.substr(above, end - above);
    const std::vector<std::string> words = directive_words(line);
    if (!words.empty() && words[0] == "pragma") {
      start = above;
    } else if (!line.ends_with("\\\n") && line.find_first_not_of(" \t\r\n") != std::string_view::npos &&
               !text.substr(0, above).ends_with("\\\n")) {
      break;
    }
    end = above;
  }
  return start;
}

std::string with_call(std::string text, const CallSite& site, const Kernel& kernel, const std::string& call) {
  if (site.kind == CallSite::Kind::Loop)
    return text.insert(before_pragmas(text, site.start), fmt::format("  if ({}) {{\n  }} else\n", call));
  if (site.kind == CallSite::Kind::Scop)
    return text.insert(site.end, "}\n").insert(site.start, fmt::format("if (!{}) {{\n", call));
  const auto result = std::ranges::find(site.links, CallSite::Link::Kind::Result, &CallSite::Link::kind);
  if (result == site.links.end())
    return text.insert(site.start + 1, fmt::format("\n  if ({}) return;", call));
  return text.insert(site.start + 1,
                     fmt::format("\n  {0} {1} = 0;\n  if ({2}) return {1};",
                                 c::type_text(kernel->argument(result->name)->type), c::guard_result, call));
}

std::string as_directives(std::span<const std::string> defines) {
  std::string text;
  for (const std::string& define : defines) {
    // As for a compiler, the text ends with its first line.
    std::string line = define.substr(0, define.find_first_of("\r\n"));
    const size_t equals = line.find('=');
    text += fmt::format("#define {}\n\n",
                        equals == std::string::npos ? line + " 1" : line.replace(equals, 1, " "));
  }
  return text;
}

// Takes out the likes of `#define _GNU_SOURCE`, which must come before every header, ours included.
std::string take_feature_macros(std::string& text) {
  std::string taken;
  std::string rest;
  for (const auto range : std::views::split(text, '\n')) {
    const std::string_view line(range);
    const std::vector<std::string> words = directive_words(line);
    const bool is_feature = words.size() > 1 && words[0] == "define" && words[1].starts_with('_') &&
                            words[1].ends_with("_SOURCE") && line.contains("/*") == line.contains("*/");
    if (is_feature) taken += fmt::format("#undef {}\n{}\n", words[1], line);
    rest.append(is_feature ? "" : line) += '\n';
  }
  text = rest.substr(0, rest.find_last_not_of('\n') + 1) + '\n';
  return taken;
}

}  // namespace

std::string drop_in_obstacle(const Source& file, const CallSite& site) {
  if (!site.obstacle.empty()) return site.obstacle;
  constexpr std::array<std::string_view, 3> openings = {"{", "for", "#"};
  const std::string_view opening = openings[static_cast<size_t>(site.kind)];
  const std::string_view code =
      std::string_view(file.text).substr(std::min<size_t>(site.start, file.text.size()));
  const bool is_written_out = code.starts_with(opening) && (site.kind != CallSite::Kind::Loop ||
                                                            code.find_first_of("( \t\r\n") == opening.size());
  return is_written_out ? "" : "the imported code starts inside a macro";
}

std::string emit_drop_in(const Source& file, const CallSite& site, const History& history,
                         std::optional<Isa> isa) {
  if (const std::string obstacle = drop_in_obstacle(file, site); !obstacle.empty())
    throw Error(fmt::format("cannot write a drop-in for {}: {}", file.name, obstacle));
  c::Prelude prelude(c::register_bytes(isa));
  const c::Guard guard = c::write_guard(prelude, site, history.start, history.kernel());
  std::string original = with_call(file.text, site, history.start, guard.call);
  if (original.starts_with(byte_order_mark)) original.erase(0, byte_order_mark.size());
  original.insert(0, as_directives(site.defines));
  const std::string features = take_feature_macros(original);
  return fmt::format(R"({0} The original file follows the kernel, which {1}() now tries first.

{2}#if defined(__GNUC__)
#pragma GCC diagnostic push
#endif
{3}{4}
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

{5})",
                     c::generated_mark, site.function, features, prelude.text(), guard.definitions, original);
}

std::string emit_drop_in_header(const CallSite& site) {
  if (!site.obstacle.empty()) throw Error("there is no drop-in to declare: " + site.obstacle);
  if (site.prototype.empty()) throw Error(fmt::format("'{}' is static, so it has no header", site.function));
  return c::header_text(site.function, site.prototype);
}

}  // namespace nestsmith
