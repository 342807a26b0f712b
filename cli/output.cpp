#include "output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <nestsmith/ir/error.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

namespace nestsmith::cli {

void guard_standard_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // The next file to be opened would take a closed stream's number, so hold it with one that cannot be
    // used.
    if (fcntl(stream, F_GETFD) == -1) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void print_json(const Json& value) {
  // Paths and messages need not be UTF-8.
  print(value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void tell(std::string_view message) noexcept {
  std::fwrite(message.data(), 1, message.size(), stderr);
  if (!message.ends_with('\n')) std::fputc('\n', stderr);
}

}  // namespace nestsmith::cli
