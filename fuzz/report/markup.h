#pragma once
// HTML and XML, built so that text cannot become markup by oversight.

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace nestsmith::fuzz::report {

struct Markup {
  std::string source;

  Markup& operator+=(const Markup& more) {
    source += more.source;
    return *this;
  }
};

// Fit for an element or a quoted attribute, whatever the bytes. Control characters become visible.
std::string escaped(std::string_view text);

template <class T>
auto as_markup(const T& value) {
  if constexpr (std::is_same_v<T, Markup>) {
    return std::string_view(value.source);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return escaped(value);
  } else {
    static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, char>);
    return value;
  }
}

// Formats, and escapes each argument that is not Markup already.
template <class... Args>
Markup markup(fmt::format_string<decltype(as_markup(std::declval<const Args&>()))...> format,
              const Args&... args) {
  return {fmt::format(format, as_markup(args)...)};
}

}  // namespace nestsmith::fuzz::report
