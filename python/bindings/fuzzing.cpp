// Checking and fuzzing. Results are the fields of the dataclasses in nestsmith.fuzzing.

#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/set.h>
#include <nestsmith/fuzz/campaign.h>
#include <nestsmith/fuzz/check.h>
#include <nestsmith/fuzz/known.h>
#include <nestsmith/fuzz/process.h>
#include <nestsmith/fuzz/replay.h>

#include "bindings.h"
#include "interruption.h"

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

nb::dict finding_fields(const fuzz::FindingGroup& group) {
  const fuzz::Finding& finding = group.finding;
  nb::dict fields;
  fields["id"] = finding.group();
  fields["dir"] = nb::str(nb::cast(group.folder));
  fields["kind"] = name_of(finding.kind);
  fields["count"] = group.count;
  fields["known"] = group.known;
  fields["culprit"] = name_of(finding.culprit);
  fields["detail"] = decoded(finding.detail);
  fields["kernel"] = finding.kernel;
  fields["steps"] = finding.lines();
  fields["version"] = decoded(finding.compilation.version);
  fields["sizes"] = dict_of(finding.trial.sizes);
  fields["results"] = finding.results;
  fields["description"] = decoded(finding.describe());
  return fields;
}

nb::dict campaign_fields(const fuzz::CampaignReport& report) {
  nb::dict steps;
  for (size_t kind = 0; kind < report.steps.size(); ++kind) {
    const StepCount& count = report.steps[kind];
    steps[report.step_names[kind].c_str()] = nb::make_tuple(count.applied, count.refused, count.cases);
  }
  nb::list refusals;
  for (const fuzz::RefusalCount& refusal : report.refusals) {
    refusals.append(nb::make_tuple(report.step_names[refusal.step], name_of(refusal.kind),
                                   decoded(refusal.reason), refusal.count));
  }
  nb::list findings;
  for (const fuzz::FindingGroup& group : report.findings) findings.append(finding_fields(group));
  nb::dict fields;
  fields["passed"] = report.passed();
  fields["cases"] = report.cases;
  fields["fired"] = report.fired;
  fields["inconclusive"] = report.inconclusive;
  fields["proved"] = report.proved;
  fields["seconds"] = report.seconds;
  fields["cpu_seconds"] = report.cpu_seconds;
  fields["digest"] = fmt::format("{:016x}", report.digest);
  fields["page"] = report.page;
  fields["steps"] = steps;
  fields["refusals"] = refusals;
  fields["findings"] = findings;
  return fields;
}

// `settings` has the arguments of nestsmith.fuzz, with None where the default holds.
template <class Value>
void read_setting(const nb::dict& settings, const char* name, Value& value) {
  const nb::object given = settings[name];
  if (!given.is_none() && !nb::try_cast(given, value))
    throw nb::type_error(fmt::format("{} cannot be {}", name, nb::repr(given).c_str()).c_str());
}

fuzz::CasePlan plan_in(const nb::dict& settings) {
  fuzz::CasePlan plan;
  read_setting(settings, "seed", plan.seed);
  read_setting(settings, "max_steps", plan.max_steps);
  read_setting(settings, "prove", plan.proof_percent);
  read_setting(settings, "batch", plan.batch);
  std::filesystem::path tools;
  read_setting(settings, "tools", tools);
  plan.target = fuzz::parse_target(nb::cast<std::string>(settings["target"]), tools);
  plan.features = parse_features(nb::cast<std::string>(settings["features"]));
  return plan;
}

fuzz::CampaignOptions campaign_options_in(const nb::dict& settings) {
  fuzz::CampaignOptions options{.jobs = fuzz::available_processors()};
  read_setting(settings, "cases", options.cases);
  read_setting(settings, "time", options.seconds);
  read_setting(settings, "max_findings", options.max_findings);
  read_setting(settings, "jobs", options.jobs);
  read_setting(settings, "out", options.out);
  read_setting(settings, "known", options.known);
  read_setting(settings, "min_fired", options.min_fired_percent);
  read_setting(settings, "junit", options.junit);
  read_setting(settings, "reduce_time", options.reduce_seconds);
  read_setting(settings, "hang_time", options.limits.hang_seconds);
  read_setting(settings, "memory_bytes", options.limits.memory_bytes);
  options.shard = fuzz::parse_shard(nb::cast<std::string>(settings["shard"]));
  return options;
}

nb::dict run_fuzzer(const std::vector<Kernel>& kernels, std::vector<nb::object> steps,
                    const nb::dict& settings, const nb::object& on_progress) {
  const UserSteps user_steps(std::move(steps));
  fuzz::CasePlan plan = plan_in(settings);
  for (const StepKind& kind : user_steps.kinds()) plan.add_step(kind);
  fuzz::CampaignOptions options = campaign_options_in(settings);
  std::optional<uint64_t> generated_percent;
  read_setting(settings, "generated", generated_percent);
  Interruption interruption;
  options.on_progress = [&](const fuzz::CampaignReport& report) {
    return !interruption.has_come([&] {
      if (!on_progress.is_none()) on_progress(campaign_fields(report));
    });
  };
  const fuzz::CampaignReport report = without_gil([&] {
    if (kernels.empty()) plan.add_builtin_and_generated_kernels(generated_percent);
    for (const Kernel& kernel : kernels) plan.add_kernel(kernel->name.str(), kernel);
    return fuzz::run_campaign(std::move(plan), options);
  });
  interruption.raise();
  return campaign_fields(report);
}

std::optional<nb::dict> replay_fields(const std::filesystem::path& folder, std::vector<nb::object> steps,
                                      const std::string& target, const std::filesystem::path& tools) {
  const UserSteps user_steps(std::move(steps));
  const auto finding = without_gil([&] {
    fuzz::Finding saved = fuzz::load_finding(folder);
    saved.target = fuzz::stand_in_for(saved.target, target, tools);
    return fuzz::replay(saved, user_steps.with_builtin());
  });
  UserSteps::raise_interruption();
  return finding ? std::optional(finding_fields({*finding, folder, 1})) : std::nullopt;
}

std::optional<nb::dict> reduce_fields(const std::filesystem::path& folder, std::vector<nb::object> steps,
                                      std::optional<double> seconds) {
  const UserSteps user_steps(std::move(steps));
  Interruption interruption;
  const fuzz::ReduceOptions options{.seconds = seconds.value_or(fuzz::default_reduce_seconds),
                                    .should_stop = [&] { return interruption.has_come(); }};
  const fuzz::Reduction reduction = without_gil([&] {
    fuzz::Reduction result = fuzz::reduce(fuzz::load_finding(folder), user_steps.with_builtin(), options);
    if (result.fails) fuzz::replace_finding(result.finding, folder);
    return result;
  });
  interruption.raise();
  return reduction.fails ? std::optional(finding_fields({reduction.finding, folder, 1})) : std::nullopt;
}

}  // namespace

void bind_fuzzing(nb::module_& module) {
  module.def("check", check_fields);
  module.def("fuzz", run_fuzzer, "kernels"_a, "steps"_a, "settings"_a, "on_progress"_a.none());
  module.def("replay", replay_fields);
  module.def("reduce", reduce_fields, "folder"_a, "steps"_a, "seconds"_a.none());
  module.def("read_known", fuzz::read_known);
}

}  // namespace nestsmith::python
