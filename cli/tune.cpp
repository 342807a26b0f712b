// `nestsmith tune`: searches for steps that make a kernel fast.

#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/write_file.h>
#include <nestsmith/tune/report/report.h>
#include <nestsmith/tune/tune.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "c_output.h"
#include "interrupt.h"
#include "kernel_command.h"
#include "run_options.h"
#include "status_line.h"

namespace nestsmith::cli {
namespace {

enum class TunedForm : uint8_t { Steps, C };
constexpr auto tuned_form_names = std::to_array<std::string_view>({"steps", "c"});

std::string outcome_text(double seconds, double baseline, int64_t trials) {
  return fmt::format("{} from {} ({:.1f} times as fast) after {}", time_text(seconds), time_text(baseline),
                     baseline / seconds, counted(trials, "trial"));
}

class TuneCommand final : public KernelCommand {
 public:
  TuneCommand() : KernelCommand(SizeSet::Real) {}

  [[nodiscard]] CommandInfo info() const override {
    return {"tune", "Search for steps that make a kernel fast",
            "nestsmith tune conv2d -o conv2d.steps\n"
            "nestsmith tune blas.c --function gemm --size n=500 -o fast.c --report gemm.html\n"
            "nestsmith tune matmul --relaxed --size M=1000 --time 5s --threads 2"};
  }

 private:
  void declare_own(Options& options) override {
    options.duration("--time", tuning_.seconds, "Stop after this long (default: 10s)");
    options.number("--trials", "N", tuning_.most_trials, "Stop sooner, after measuring this many schedules",
                   1);
    declare_threads(options, tuning_.threads);
    options.number("--seed", "S", tuning_.seed, "Seed of the search (default: 1)");
    options.text("-o,--out", "FILE", out_path_,
                 "Write the result to this file; NAME.c gets a header, NAME.h");
    options.choice("--emit", tuned_form_names, form_,
                   "The form of the result (default: steps, or c for -o NAME.c)");
    c_.declare(options);
    options.text("--report", "FILE", report_path_,
                 "Write an HTML page with the time after each step, and a roofline");
    options.text("--log", "FILE", log_path_,
                 "Write the steps and seconds of each trial to this file, as JSON lines");
  }

  Tuned tune_with_progress(const Kernel& kernel) {
    StatusLine status;
    TuneOptions options = tuning_;
    options.keep_going = [&](const TuneProgress& now) {
      status.show(fmt::format("{:.0f} s: {}", now.elapsed,
                              outcome_text(now.seconds, now.baseline_seconds, now.trials)));
      return !was_interrupted();
    };
    if (!log_path_.empty()) {
      options.on_trial = [&](const History& history, double seconds) {
        log_ += Json{{"seconds", seconds}, {"steps", history.script()}}.dump() + '\n';
      };
    }
    catch_interrupts();
    return tune(kernel, options);
  }

  Exit use(const LoadedKernel& loaded, Format format) override {
    std::set<std::filesystem::path> outputs;
    for (const std::string& path : {out_path_, report_path_, log_path_}) {
      check_output_path(path, loaded);
      if (!path.empty() && !outputs.insert(std::filesystem::weakly_canonical(path)).second)
        throw Error(fmt::format("{} is named for two outputs", path));
    }
    const Tuned tuned = tune_with_progress(loaded.kernel());
    // With the steps that were given, so that it applies to the kernel as it was read.
    LoadedKernel whole = loaded;
    whole.history.steps.append_range(tuned.history.steps);
    const std::string script = whole.history.script();
    const bool emits_c = form_ ? form_ == TunedForm::C : out_path_.ends_with(".c");
    const std::string text = emits_c ? c_.source(whole, {}) : script;
    if (format == Format::Json) {
      Json result = summary_of(loaded);
      result.update({{"steps", script},
                     {"seconds", tuned.seconds},
                     {"baseline_seconds", tuned.baseline_seconds},
                     {"trials", tuned.trials},
                     {"pruned", tuned.pruned},
                     {"threads", tuning_.threads},
                     {"relaxed_seconds", tuned.relaxed_seconds ? Json(*tuned.relaxed_seconds) : Json()}});
      if (emits_c) result["text"] = text;
      print_json(result);
    } else {
      print(out_path_.empty() ? text : script);
    }
    tell(tuned.history.steps.empty()
             ? fmt::format("{}: nothing beat its {} in {}", loaded.kernel()->name, time_text(tuned.seconds),
                           counted(tuned.trials, "trial"))
             : fmt::format("{}: {}", loaded.kernel()->name,
                           outcome_text(tuned.seconds, tuned.baseline_seconds, tuned.trials)));
    if (tuned.relaxed_seconds) {
      tell(fmt::format("note: with --relaxed, which lets float sums be reordered and fused, it takes {}",
                       time_text(*tuned.relaxed_seconds)));
    }
    // Last, so that a path that cannot be written loses nothing.
    if (!out_path_.empty()) write_file(out_path_, text);
    if (emits_c) c_.write_header_beside(out_path_, whole);
    if (!log_path_.empty()) write_file(log_path_, log_);
    if (!report_path_.empty())
      write_file(report_path_, tuning_report(whole.history, {.threads = tuning_.threads}));
    return Exit::Fine;
  }

  TuneOptions tuning_;
  std::optional<TunedForm> form_;
  COutput c_;
  std::string out_path_;
  std::string report_path_;
  std::string log_path_;
  std::string log_;
};

}  // namespace

std::unique_ptr<Command> tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace nestsmith::cli
