#include <nestsmith/fuzz/report/markup.h>
#include <utf8.h>

namespace nestsmith::fuzz::report {
namespace {

// XML forbids it, or it would reorder or break the text around it unseen.
bool is_hidden_character(uint32_t code) {
  return (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || (code & 0xFFFEU) == 0xFFFE;
}

void append_escaped(uint32_t code, std::string& out) {
  constexpr uint32_t control_pictures = 0x2400;
  switch (code) {
    case '&': out += "&amp;"; break;
    case '<': out += "&lt;"; break;
    case '>': out += "&gt;"; break;
    case '"': out += "&quot;"; break;
    case '\'': out += "&#39;"; break;
    case '\t': out += '\t'; break;
    case '\n': out += '\n'; break;
    default:
      if (is_hidden_character(code)) {
        out += fmt::format("\\u{{{:X}}}", code);
      } else {
        utf8::unchecked::append(code < ' ' ? control_pictures + code : code, std::back_inserter(out));
      }
  }
}

}  // namespace

std::string escaped(std::string_view text) {
  const std::string valid = utf8::replace_invalid(text);
  std::string result;
  result.reserve(valid.size());
  for (auto next = valid.begin(); next != valid.end();) append_escaped(utf8::unchecked::next(next), result);
  return result;
}

}  // namespace nestsmith::fuzz::report
