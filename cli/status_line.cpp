#include "status_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <utility>

#include "output.h"

namespace nestsmith::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// A line that wrapped could not be erased.
size_t usable_columns() {
  winsize window{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col - 1 : 79;
}

}  // namespace

StatusLine::StatusLine() : is_terminal_(can_redraw()) {}

void StatusLine::show(std::string_view text) {
  if (is_terminal_) {
    std::cerr << std::string(erase_line).append(text.substr(0, usable_columns()));
    drawn_ = true;
  } else if (const auto now = std::chrono::steady_clock::now(); now >= last_line_ + pause_) {
    tell(text);
    last_line_ = now;
    pause_ = std::min(pause_ * 2, std::chrono::seconds(60));
  }
}

void StatusLine::clear() {
  if (std::exchange(drawn_, false)) std::cerr << erase_line;
}

}  // namespace nestsmith::cli
