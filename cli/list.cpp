// `nestsmith list`: the built-in kernels.

#include <fmt/core.h>
#include <nestsmith/kernels/builtin.h>

#include <nlohmann/json.hpp>

#include "command.h"
#include "output.h"

namespace nestsmith::cli {
namespace {

class ListCommand final : public Command {
 public:
  [[nodiscard]] CommandInfo info() const override {
    return {"list", "List the built-in kernels", "nestsmith list kernels"};
  }

  void declare(Options& options) override { options.positional("WHAT", what_, "kernels"); }

  Exit run(Format format) override {
    parse_choice(what_, std::to_array<std::string_view>({"kernels"}));
    Json entries = Json::array();
    for (const BuiltinKernel& builtin : builtin_kernels()) {
      entries.push_back({{"name", builtin.name}, {"summary", builtin.summary()}});
      if (format == Format::Text) print(fmt::format("{:16}{}\n", builtin.name, builtin.summary()));
    }
    if (format == Format::Json) print_json(entries);
    return Exit::Fine;
  }

 private:
  std::string what_;
};

}  // namespace

std::unique_ptr<Command> list_command() { return std::make_unique<ListCommand>(); }

}  // namespace nestsmith::cli
