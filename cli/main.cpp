// The program: lists the commands, and turns whatever stops one into a message and an exit code.

#include <fmt/core.h>
#include <nestsmith/ir/error.h>

#include "command_line.h"
#include "output.h"

namespace nestsmith::cli {
namespace {

Commands all_commands() {
  Commands commands;
  commands.push_back(fuzz_command());
  commands.push_back(generate_command());
  commands.push_back(replay_command());
  commands.push_back(reduce_command());
  commands.push_back(show_command());
  commands.push_back(run_command());
  commands.push_back(check_command());
  commands.push_back(bench_command());
  commands.push_back(tune_command());
  commands.push_back(list_command());
  return commands;
}

Exit run_program(std::span<const char* const> arguments) {
  guard_standard_streams();
  try {
    return dispatch(all_commands(), arguments);
  } catch (const Stop& stop) {
    tell(stop.what());
    return stop.code;
  } catch (const Error& error) {
    // A message with a place already opens with its file's name.
    tell(error.where.line != 0 ? error.what() : fmt::format("nestsmith: {}", error.what()));
    return Exit::BadInput;
  } catch (const std::bad_alloc&) {
    tell("nestsmith: out of memory");
    return Exit::BadInput;
  } catch (const std::system_error& error) {
    tell(fmt::format("nestsmith: {}", error.what()));
    return Exit::BadInput;
  } catch (const std::exception& fault) {
    tell(fmt::format("nestsmith: internal fault: {}", fault.what()));
    return Exit::InternalFault;
  }
}

}  // namespace
}  // namespace nestsmith::cli

int main(int argc, char** argv) {
  return static_cast<int>(nestsmith::cli::run_program({argv, static_cast<size_t>(argc)}));
}
