// Checking and fuzzing. Results are the fields of the dataclasses in nestsmith.fuzzing.

#include <fmt/core.h>
#include <nestsmith/fuzz/campaign.h>
#include <nestsmith/fuzz/check.h>
#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/replay.h>

#include "bindings.h"

namespace nestsmith::python {
namespace {

nb::dict check_fields(const Kernel& first, const Kernel& second, uint64_t seed, int other_sizes) {
  const CheckReport report = without_gil([&] { return check(first, second, {seed, other_sizes}); });
  const CheckAtSizes& decisive = report.decisive();
  nb::dict fields;
  fields["verdict"] = name_of(decisive.verdict);
  fields["sizes"] = dict_of(decisive.sizes);
  fields["tested_inputs"] = decisive.inputs;
  fields["up_to_rounding"] = decisive.up_to_rounding;
  if (decisive.counterexample) {
    fields["detail"] = decisive.counterexample->describe();
    fields["inputs"] = dict_of(first, decisive.counterexample->inputs);
  }
  return fields;
}

nb::dict finding_fields(const fuzz::Finding& finding, const std::filesystem::path& folder, uint64_t count) {
  nb::dict fields;
  fields["dir"] = folder.string();
  fields["kind"] = name_of(finding.kind);
  fields["count"] = count;
  fields["culprit"] = name_of(finding.culprit);
  fields["detail"] = finding.detail;
  fields["kernel"] = finding.kernel;
  fields["steps"] = finding.steps;
  return fields;
}

nb::dict campaign_fields(const fuzz::CampaignReport& report) {
  nb::dict steps;
  for (size_t kind = 0; kind < report.steps.size(); ++kind) {
    const StepCount& count = report.steps[kind];
    steps[nb::cast(StepList::builtin().kinds()[kind].info.name)] =
        nb::make_tuple(count.applied, count.refused, count.cases);
  }
  nb::list findings;
  for (const fuzz::FindingGroup& group : report.findings)
    findings.append(finding_fields(group.finding, group.folder, group.count));
  nb::dict fields;
  fields["cases"] = report.cases;
  fields["inconclusive"] = report.inconclusive;
  fields["proved"] = report.proved;
  fields["seconds"] = report.seconds;
  fields["cpu_seconds"] = report.cpu_seconds;
  fields["digest"] = fmt::format("{:016x}", report.digest);
  fields["steps"] = steps;
  fields["findings"] = findings;
  return fields;
}

nb::dict run_fuzzer(const std::vector<Kernel>& kernels, uint64_t seed, std::optional<uint64_t> cases,
                    std::optional<double> seconds, std::optional<int> jobs, int max_steps,
                    const std::string& out, const nb::callable& on_progress) {
  fuzz::CampaignOptions options{.jobs = jobs.value_or(fuzz::available_processors()), .out = out};
  options.cases = cases.value_or(options.cases);
  options.seconds = seconds.value_or(options.seconds);
  // Ctrl-C, or an exception from the callback, lets the workers finish their cases before it is raised.
  std::exception_ptr interruption;
  options.on_progress = [&](const fuzz::CampaignReport& report) {
    if (interruption) return false;
    const nb::gil_scoped_acquire held;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      on_progress(campaign_fields(report));
    } catch (const nb::python_error&) {
      interruption = std::current_exception();
    }
    return !interruption;
  };
  const fuzz::CampaignReport report = without_gil([&] {
    fuzz::CasePlan plan{.seed = seed, .max_steps = max_steps};
    if (kernels.empty()) plan.add_builtin_and_generated_kernels();
    for (const Kernel& kernel : kernels) plan.add_kernel(kernel->name.str(), kernel);
    return fuzz::run_campaign(std::move(plan), options);
  });
  if (interruption) std::rethrow_exception(interruption);
  return campaign_fields(report);
}

std::optional<nb::dict> replay_fields(const std::string& folder) {
  const auto finding = without_gil([&] { return fuzz::replay(fuzz::load_finding(folder)); });
  return finding ? std::optional(finding_fields(*finding, folder, 1)) : std::nullopt;
}

}  // namespace

void bind_fuzzing(nb::module_& module) {
  module.def("check", check_fields);
  module.def("fuzz", run_fuzzer, "kernels"_a, "seed"_a, "cases"_a.none(), "seconds"_a.none(), "jobs"_a.none(),
             "max_steps"_a, "out"_a, "on_progress"_a);
  module.def("replay", replay_fields);
}

}  // namespace nestsmith::python
