// `nestsmith replay`: runs a saved finding again.

#include <fmt/core.h>
#include <nestsmith/fuzz/replay.h>

#include "command.h"
#include "finding_json.h"
#include "saved_finding.h"

namespace nestsmith::cli {
namespace {

class ReplayCommand final : public Command {
 public:
  [[nodiscard]] CommandInfo info() const override {
    return {"replay", "Run a saved finding again; the exit code is 1 while it still fails",
            "nestsmith replay findings/fuse-order-5d1c09e2\n"
            "nestsmith replay findings/target-crash-0b7e41aa --target 'nest:./mended'"};
  }

  void declare(Options& options) override { saved_.declare(options); }

  Exit run(Format format) override {
    const fuzz::Finding saved = saved_.load();
    const std::optional<fuzz::Finding> now = fuzz::replay(saved);
    if (format == Format::Json) {
      Json result = finding_json(now.value_or(saved), saved_.folder());
      result["fails"] = now.has_value();
      print_json(result);
    } else if (now) {
      print(finding_text(*now));
    } else {
      print(fmt::format("This no longer fails. It was:\n{}", saved.describe()));
    }
    return now ? Exit::Finding : Exit::Fine;
  }

 private:
  SavedFinding saved_;
};

}  // namespace

std::unique_ptr<Command> replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace nestsmith::cli
