// `nestsmith fuzz`: runs a campaign, shows its progress, and sums it up.

#include <fmt/core.h>
#include <nestsmith/fuzz/campaign.h>
#include <nestsmith/fuzz/process.h>

#include <csignal>

#include "command.h"
#include "finding_json.h"
#include "kernel_options.h"
#include "status_line.h"

namespace nestsmith::cli {
namespace {

using fuzz::CampaignReport;
using fuzz::FindingGroup;

constexpr double default_fuzz_seconds = 10;
constexpr int most_jobs = 512;
constexpr int most_steps = 1000;

enum class Target : uint8_t { Self };
constexpr auto target_names = std::to_array<std::string_view>({"self"});

volatile std::sig_atomic_t stop_requested = 0;

// The first signal ends the campaign with its summary, and a second ends the program at once.
void request_stop(int signal) {
  stop_requested = 1;
  std::signal(signal, SIG_DFL);
}

double per(uint64_t count, double base) { return base > 0 ? static_cast<double>(count) / base : 0; }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string digest_text(const CampaignReport& report) { return fmt::format("{:016x}", report.digest); }

std::string progress_text(const CampaignReport& report) {
  return fmt::format("{:.0f} s  {}  {:.0f}/s  {} steps applied  {}", report.seconds,
                     counted(report.cases, "case"), per(report.cases, report.seconds),
                     report.all_steps().applied, counted(report.findings.size(), "finding"));
}

std::string summary_text(const CampaignReport& report, const StepList& steps) {
  std::string text = fmt::format("{:24}{:>12}{:>12}\n", "step", "applied", "refused");
  for (size_t kind = 0; kind < report.steps.size(); ++kind) {
    text += fmt::format("{:24}{:12}{:12}\n", steps.kinds()[kind].info.name, report.steps[kind].applied,
                        report.steps[kind].refused);
  }
  text +=
      fmt::format("\n{} in {:.1f} s{}: {:.0f} per CPU-second, with {:.1f} applied steps each; digest {}\n",
                  counted(report.cases, "case"), report.seconds, report.interrupted ? " (interrupted)" : "",
                  per(report.cases, report.cpu_seconds),
                  per(report.all_steps().applied, static_cast<double>(report.cases)), digest_text(report));
  if (report.inconclusive != 0) {
    text += fmt::format("{} could not be judged in full: rounding under `relaxed`, or too much added work.\n",
                        counted(report.inconclusive, "case"));
  }
  for (const FindingGroup& group : report.findings) {
    text += fmt::format("\n{}  seen in {}: nestsmith replay {}\n", group.finding.describe(),
                        counted(group.count, "case"), group.folder.string());
  }
  return text + (report.findings.empty() ? "No findings.\n"
                                         : "\n" + counted(report.findings.size(), "finding") + ".\n");
}

Json summary_json(const CampaignReport& report, const StepList& steps, uint64_t seed) {
  Json counts = Json::object();
  for (size_t kind = 0; kind < report.steps.size(); ++kind) {
    counts[std::string(steps.kinds()[kind].info.name)] = {{"applied", report.steps[kind].applied},
                                                          {"refused", report.steps[kind].refused}};
  }
  Json findings = Json::array();
  for (const FindingGroup& group : report.findings) {
    findings.push_back(finding_json(group.finding, group.folder));
    findings.back()["count"] = group.count;
  }
  return {{"seed", seed},
          {"cases", report.cases},
          {"inconclusive", report.inconclusive},
          {"interrupted", report.interrupted},
          {"seconds", report.seconds},
          {"cpu_seconds", report.cpu_seconds},
          {"digest", digest_text(report)},
          {"steps", counts},
          {"findings", findings}};
}

class FuzzCommand final : public Command {
 public:
  [[nodiscard]] CommandInfo info() const override {
    return {"fuzz",
            "Apply random steps to kernels, and check the results in the interpreter and as native code",
            "nestsmith fuzz --time 60s\n"
            "nestsmith fuzz matmul blur.nest --seed 7 --cases 10000 --jobs 2"};
  }

  void declare(Options& options) override {
    options.positional("KERNEL", kernels_,
                       "Files or built-in names (default: built-in and generated kernels)");
    options.number("--seed", "S", plan_.seed, "Which cases (default: 1)");
    options.number("--cases", "N", cases_, "Stop after this many cases", 1,
                   std::numeric_limits<int64_t>::max());
    options.duration(
        "--time", seconds_,
        fmt::format("Stop after this long (default without --cases: {}s)", default_fuzz_seconds));
    options.number("--jobs", "J", jobs_, "Worker processes (default: one for each processor)", 1, most_jobs);
    options.number("--max-steps", "N", plan_.max_steps,
                   fmt::format("The most steps in a sequence (default: {})", default_max_steps), 0,
                   most_steps);
    options.choice("--target", target_names, target_, "Whose transforms to test");
    options.text("--out", "DIR", out_, "Where findings are saved (default: findings)");
    declare_kernel_options(options);
  }

  Exit run(Format format) override {
    add_kernels();
    StatusLine status;
    fuzz::CampaignOptions options = campaign_options();
    options.on_progress = [&](const CampaignReport& report) {
      status.show(progress_text(report));
      return stop_requested == 0;
    };
    options.on_new_group = [&](const FindingGroup& group) {
      status.clear();
      tell("found " + group.finding.group());
    };
    std::signal(SIGINT, request_stop);
    std::signal(SIGTERM, request_stop);
    const CampaignReport report = fuzz::run_campaign(plan_, options);
    status.clear();
    if (format == Format::Json) {
      print_json(summary_json(report, plan_.steps, plan_.seed));
    } else {
      print(summary_text(report, plan_.steps));
    }
    return report.findings.empty() ? Exit::Fine : Exit::Finding;
  }

 private:
  // Here --max-steps caps the campaign's own sequences, and there is no one script to record.
  void declare_kernel_options(Options& options) {
    Options shared;
    kernel_options_.declare(shared);
    for (Option option : shared.all()) {
      if (option.names == "--max-steps" || option.names == "--record") continue;
      option.read = [this, name = option.names, read = option.read](const std::string& value) {
        needs_kernel_ = name;
        read(value);
      };
      options.add(std::move(option));
    }
  }

  void add_kernels() {
    if (kernels_.empty()) {
      if (!needs_kernel_.empty()) throw Error(fmt::format("{} needs a KERNEL to apply to", needs_kernel_));
      plan_.add_builtin_and_generated_kernels();
    }
    for (const std::string& name : kernels_) {
      const LoadedKernel loaded = kernel_options_.load(name);
      try {
        plan_.add_kernel(loaded.source.name, loaded.kernel());
      } catch (const Error& fault) {
        loaded.fail(fault.where, fault.what());
      }
      if (plan_.subjects.back().kernel() != loaded.kernel()) {
        tell(fmt::format("{} is too large as given, so it is fuzzed at smaller sizes only.", name));
      }
    }
  }

  [[nodiscard]] fuzz::CampaignOptions campaign_options() const {
    fuzz::CampaignOptions options{.jobs = jobs_, .out = out_};
    if (cases_) options.cases = *cases_;
    if (seconds_ > 0) options.seconds = seconds_;
    if (!cases_ && seconds_ == 0) {
      options.seconds = default_fuzz_seconds;
      tell(fmt::format("Fuzzing for {} s with seed {}; --time or --cases sets another limit.",
                       options.seconds, plan_.seed));
    }
    if (supported_isas().empty())
      tell("This processor has neither AVX2 nor AVX-512, so native code is not checked.");
    return options;
  }

  std::vector<std::string> kernels_;
  KernelOptions kernel_options_;
  std::string needs_kernel_;  // an option that was given
  fuzz::CasePlan plan_;
  std::optional<uint64_t> cases_;
  double seconds_ = 0;
  int jobs_ = fuzz::available_processors();
  Target target_ = Target::Self;
  std::string out_ = "findings";
};

}  // namespace

std::unique_ptr<Command> fuzz_command() { return std::make_unique<FuzzCommand>(); }

}  // namespace nestsmith::cli
