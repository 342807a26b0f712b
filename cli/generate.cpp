// `nestsmith generate`: one of the fuzzer's random kernels.

#include <nestsmith/fuzz/generate.h>
#include <nestsmith/ir/text/print.h>

#include <nlohmann/json.hpp>

#include "command.h"
#include "output.h"

namespace nestsmith::cli {
namespace {

class GenerateCommand final : public Command {
 public:
  [[nodiscard]] CommandInfo info() const override {
    return {"generate", "Print a random kernel",
            "nestsmith generate --seed 7\n"
            "nestsmith generate --seed 7 | nestsmith show - --random-steps 1"};
  }

  void declare(Options& options) override {
    options.number("--seed", "S", seed_, "Which kernel (default: 1)");
  }

  Exit run(Format format) override {
    const std::string text = to_string(generate_kernel(seed_));
    if (format == Format::Json) {
      print_json({{"seed", seed_}, {"kernel", text}});
    } else {
      print(text);
    }
    return Exit::Fine;
  }

 private:
  uint64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace nestsmith::cli
