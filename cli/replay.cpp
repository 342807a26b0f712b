// `nestsmith replay`: runs a saved finding again.

#include <fmt/core.h>
#include <nestsmith/fuzz/replay.h>

#include "command.h"
#include "finding_json.h"

namespace nestsmith::cli {
namespace {

class ReplayCommand final : public Command {
 public:
  [[nodiscard]] CommandInfo info() const override {
    return {"replay", "Run a saved finding again; the exit code is 1 while it still fails",
            "nestsmith replay findings/wrong-result-fuse-5d1c09e2"};
  }

  void declare(Options& options) override { options.positional("DIR", folder_, "The finding's folder"); }

  Exit run(Format format) override {
    const fuzz::Finding saved = fuzz::load_finding(folder_);
    const std::optional<fuzz::Finding> now = fuzz::replay(saved);
    if (format == Format::Json) {
      Json result = finding_json(now.value_or(saved), folder_);
      result["fails"] = now.has_value();
      print_json(result);
    } else if (now) {
      print(fmt::format("{}\n{}\n{}", now->kernel, now->script(), now->describe()));
    } else {
      print(fmt::format("This no longer fails. It was:\n{}", saved.describe()));
    }
    return now ? Exit::Finding : Exit::Fine;
  }

 private:
  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace nestsmith::cli
