#include <nestsmith/fuzz/report/page.h>
#include <nestsmith/fuzz/report/style.h>

namespace nestsmith::fuzz::report {

void Page::add(std::string_view id, std::string_view title, const Markup& content) {
  links_ += markup(R"(<a href="#{}">{}</a>)", id, title);
  sections_ += markup("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, content);
}

Markup Page::whole(std::string_view title, const Markup& header) const {
  return markup(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>{}</title>
<style>{}</style></head>
<body><nav><div><b>{}</b>{}</div></nav>
<main>{}
{}</main></body></html>
)",
                title, Markup{std::string(page_style) + style_}, brand_, links_, header, sections_);
}

Markup tile(std::string_view name, std::string_view value, std::string_view note) {
  return markup(R"(<div class="card"><span>{}</span><b>{}</b><span>{}</span></div>)", name, value, note);
}

}  // namespace nestsmith::fuzz::report
