#pragma once
// What a command is, and the list of them. A new one is a file, a line here and a line in main.cpp.

#include <memory>
#include <stdexcept>

#include "options.h"

namespace nestsmith::cli {

enum class Exit : uint8_t {
  Fine = 0,
  Finding = 1,
  BadInput = 2,  // what an Error becomes
  Refused = 3,
  InternalFault = 70,
};

// Ends the program with this message on standard error, as it stands.
class Stop : public std::runtime_error {
 public:
  Stop(Exit code, const std::string& message) : std::runtime_error(message), code(code) {}
  Exit code;
};

// Every command takes --json.
enum class Format : uint8_t { Text, Json };

struct CommandInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;  // whole command lines, one to a line
};

class Command {
 public:
  virtual ~Command() = default;

  [[nodiscard]] virtual CommandInfo info() const = 0;
  virtual void declare(Options& options) = 0;
  virtual Exit run(Format format) = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

std::unique_ptr<Command> fuzz_command();
std::unique_ptr<Command> generate_command();
std::unique_ptr<Command> replay_command();
std::unique_ptr<Command> reduce_command();
std::unique_ptr<Command> show_command();
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> bench_command();
std::unique_ptr<Command> tune_command();
std::unique_ptr<Command> list_command();

}  // namespace nestsmith::cli
