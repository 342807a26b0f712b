#pragma once
// Progress on standard error: one line that is redrawn on a terminal, and a line now and then in a log.

#include <chrono>
#include <string_view>

namespace nestsmith::cli {

class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  void show(std::string_view text);
  // Makes way for other output.
  void clear();

 private:
  bool is_terminal_;
  bool drawn_ = false;
  // In a log, the lines come ever less often.
  std::chrono::seconds pause_{2};
  std::chrono::steady_clock::time_point last_line_ = std::chrono::steady_clock::now();
};

}  // namespace nestsmith::cli
