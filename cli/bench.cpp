// `nestsmith bench`: how long a kernel's native code takes.

#include <nestsmith/env/measure.h>
#include <nestsmith/ir/text/print.h>

#include <nlohmann/json.hpp>

#include "kernel_command.h"
#include "run_options.h"

namespace nestsmith::cli {
namespace {

void print_measurement(const LoadedKernel& loaded, const Measurement& measured) {
  std::vector<std::string> sizes;
  for (const Size& size : loaded.history.start->sizes)
    sizes.push_back(fmt::format("{} = {}", size.name, size.value));
  print(
      fmt::format("{}({}) on {}\n"
                  "  run          {} (the least of {} samples)\n"
                  "  compile      {} ({} bytes)\n"
                  "  spill score  {:g}\n",
                  loaded.kernel()->name, fmt::join(sizes, ", "), name_of(measured.code.isa()),
                  time_text(measured.run.seconds), measured.run.samples, time_text(measured.compile.seconds),
                  measured.code.code_bytes(), measured.code.spill_score()));
}

class BenchCommand final : public KernelCommand {
 public:
  BenchCommand() : KernelCommand(SizeSet::Real) {}

  [[nodiscard]] CommandInfo info() const override {
    return {"bench", "Time a kernel's native code",
            "nestsmith bench axpy\n"
            "nestsmith bench axpy --size N=4096 -e 'vectorize i' --json"};
  }

 private:
  void declare_own(Options& options) override {
    declare_threads(options, native_.threads);
    options.duration("--time", seconds_,
                     "Sample for this long (default: 200ms, or up to 5s for ten samples)");
    declare_isa(options, native_.isa);
    inputs_.declare(options);
  }

  Exit use(const LoadedKernel& loaded, Format format) override {
    Arguments arguments = inputs_.arguments_for(loaded.history.start, loaded.initial_values);
    MeasureOptions limits;
    if (seconds_ > 0) limits.least_time = limits.most_time = Seconds(seconds_);
    const Measurement measured = measure(loaded.kernel(), arguments, native_, limits);
    if (format == Format::Text) {
      print_measurement(loaded, measured);
    } else {
      Json result = summary_of(loaded);
      result.update({{"seconds", measured.run.seconds},
                     {"compile_seconds", measured.compile.seconds},
                     {"spill_score", measured.code.spill_score()},
                     {"samples", measured.run.samples},
                     {"batch", measured.run.batch},
                     {"code_bytes", measured.code.code_bytes()},
                     {"isa", name_of(measured.code.isa())}});
      print_json(result);
    }
    return Exit::Fine;
  }

  NativeOptions native_;
  double seconds_ = 0;
  InputOptions inputs_;
};

}  // namespace

std::unique_ptr<Command> bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace nestsmith::cli
