// Hands the commands' declarations to CLI11.

#include "command_line.h"

#include <fmt/core.h>
#include <nestsmith/ir/error.h>
#include <nestsmith/transforms/step_list.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "output.h"

namespace nestsmith::cli {
namespace {

constexpr const char* description =
    "Nestsmith transforms loop nests, runs them as native vector code, and fuzzes the transforms.";
constexpr const char* closing_help =
    "Examples:\n"
    "  nestsmith fuzz --time 10s\n"
    "  nestsmith show matmul -e 'split i by 4'\n"
    "  nestsmith run --help\n\n"
    "Exit codes: 0 fine, 1 a finding or kernels that differ, 2 bad input or usage, 3 a refused step.";

std::string steps_help() {
  std::string text = "Steps, for -e and --steps ('list steps' says what each does):\n";
  for (const StepKind& kind : StepList::builtin().kinds()) text += "  " + kind.usage() + '\n';
  return text + '\n';
}

void add_option(CLI::App& app, const Option& option) {
  const bool positional = !option.names.starts_with('-');
  if (!positional && option.placeholder.empty()) {
    app.add_flag_callback(option.names, [option] { option.read(""); }, option.help);
    return;
  }
  const auto read_each = [option](const CLI::results_t& values) {
    try {
      std::ranges::for_each(values, option.read);
    } catch (const Error& error) {
      throw CLI::ValidationError(option.names, error.what());
    }
    return true;
  };
  CLI::Option* added = app.add_option(option.names, read_each, option.help);
  added->type_name(option.placeholder)->required(option.required);
  if (option.repeats && positional) added->expected(0, -1)->allow_extra_args();
  if (option.repeats && !positional) added->take_all()->trigger_on_parse();
}

void add_command(CLI::App& program, Command& command, bool& json) {
  const CommandInfo info = command.info();
  CLI::App& app = *program.add_subcommand(std::string(info.name), std::string(info.summary));
  app.group("Commands");
  app.footer("Examples:\n  " + CLI::detail::find_and_replace(std::string(info.examples), "\n", "\n  "));
  Options options;
  command.declare(options);
  options.flag("--json", json, "Print the result as JSON");
  for (const Option& option : options.all()) add_option(app, option);
}

Command& command_named(const Commands& commands, std::string_view name) {
  std::vector<std::string_view> names;
  for (const auto& command : commands) names.push_back(command->info().name);
  try {
    return *commands[parse_choice(name, names)];
  } catch (const Error& error) {
    throw Error(fmt::format("unknown command: {}", error.what()));
  }
}

// The first argument that CLI11 could not place, with a near option if there is one.
std::string describe_extra(const CLI::App& app) {
  const std::string extra = app.remaining().front();
  if (!extra.starts_with("--")) return fmt::format("unexpected argument '{}'", extra);
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  return fmt::format("unknown option '{}'{}", extra,
                     suggestion(extra.substr(0, extra.find('=')), candidates));
}

}  // namespace

Exit dispatch(const Commands& commands, std::span<const char* const> arguments) {
  CLI::App program(description, "nestsmith");
  program.set_version_flag("--version", "nestsmith " NESTSMITH_VERSION, "Print the version and exit");
  program.footer([] { return steps_help() + closing_help; });
  program.require_subcommand(0, 1);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  bool json = false;
  for (const auto& command : commands) add_command(program, *command, json);

  const bool named = arguments.size() > 1 && *arguments[1] != '-';
  Command* command = named ? &command_named(commands, arguments[1]) : nullptr;
  const CLI::App& app = named ? *program.get_subcommand(arguments[1]) : program;
  const auto misuse = [&](std::string_view cause) {
    return Error(fmt::format("{}\nTry 'nestsmith {}--help'.", cause, named ? app.get_name() + " " : ""));
  };
  try {
    program.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    print(program.help());
    return Exit::Fine;
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return Exit::Fine;
  } catch (const CLI::ParseError& error) {
    throw misuse(app.remaining_size() > 0 ? describe_extra(app) : error.what());
  }
  if (command == nullptr) throw Stop(Exit::BadInput, program.help());
  return command->run(json ? Format::Json : Format::Text);
}

}  // namespace nestsmith::cli
