#include "campaign_summary.h"

#include <nestsmith/ir/text/print.h>

#include "finding_json.h"

namespace nestsmith::cli {
namespace {

using fuzz::AuditCount;
using fuzz::CampaignReport;
using fuzz::FindingGroup;
using fuzz::Need;
using fuzz::StepAudit;

double per(uint64_t count, double base) { return base > 0 ? static_cast<double>(count) / base : 0; }

std::string percent_text(uint64_t part, uint64_t whole) {
  return fmt::format("{:.2f}%", 100 * per(part, static_cast<double>(whole)));
}

std::string digest_text(const CampaignReport& report) { return fmt::format("{:016x}", report.digest); }

std::string step_table(const CampaignReport& report, const StepList& steps) {
  std::string text = fmt::format("{:24}{:>12}{:>12}{:>12}\n", "step", "applied", "refused", "in cases");
  for (size_t kind = 0; kind < report.steps.size(); ++kind) {
    const StepCount& count = report.steps[kind];
    text += fmt::format("{:24}{:12}{:12}{:>12}\n", steps.kinds()[kind].info.name, count.applied,
                        count.refused, percent_text(count.cases, report.cases));
  }
  return text;
}

StepAudit total_of(std::span<const StepAudit> steps) {
  StepAudit total;
  for (const StepAudit& step : steps) {
    total.affine += step.affine;
    total.other += step.other;
  }
  return total;
}

std::string audit_row(std::string_view name, const StepAudit& audit) {
  std::string text = fmt::format("{:24}", name);
  for (const AuditCount& count : {audit.affine, audit.other}) {
    text += fmt::format("{:11}{:10}{:>9}{:10}", count.judged(), count.of(Need::Needless),
                        percent_text(count.of(Need::Needless), count.judged()), count.of(Need::Unjudged));
  }
  return text + "\n";
}

// An example of each step's needless refusals, then the table.
std::string audit_text(std::span<const StepAudit> audit, const StepList& steps) {
  std::string text;
  for (const StepAudit& step : audit) {
    if (step.examples.empty()) continue;
    const fuzz::AuditedRefusal& example = step.examples.front();
    text +=
        fmt::format("\nA needless refusal, on {} kernel:\n{}{}\n", example.affine ? "an affine" : "another",
                    to_string(example.kernel), describe(example.step, example.refusal));
  }
  const std::string columns =
      fmt::format("{:>11}{:>10}{:>9}{:>10}", "judged", "needless", "share", "unjudged");
  text += fmt::format("\n{:29}{:40}{}\n", "", "on affine kernels", "on others");
  text += fmt::format("{0:24}{1}{1}\n", "illegal or unproven", columns);
  for (size_t kind = 0; kind < audit.size(); ++kind) {
    const StepAudit& step = audit[kind];
    if (step.affine.total() + step.other.total() > 0) text += audit_row(steps.kinds()[kind].info.name, step);
  }
  return text + audit_row("all steps", total_of(audit));
}

Json counts_json(const StepAudit& audit) {
  const auto of = [](const AuditCount& count) -> Json {
    return {{"judged", count.judged()},
            {"needless", count.of(Need::Needless)},
            {"unjudged", count.of(Need::Unjudged)}};
  };
  return {{"affine", of(audit.affine)}, {"other", of(audit.other)}};
}

Json audit_json(std::span<const StepAudit> audit, const StepList& steps) {
  Json result = counts_json(total_of(audit));
  for (size_t kind = 0; kind < audit.size(); ++kind) {
    Json step = counts_json(audit[kind]);
    step["examples"] = Json::array();
    for (const fuzz::AuditedRefusal& example : audit[kind].examples) {
      step["examples"].push_back({{"kernel", to_string(example.kernel)},
                                  {"affine", example.affine},
                                  {"step", example.step},
                                  {"refusal", describe(example.step, example.refusal)}});
    }
    result["steps"][std::string(steps.kinds()[kind].info.name)] = step;
  }
  return result;
}

}  // namespace

std::string progress_text(const CampaignReport& report) {
  return fmt::format("{:.0f} s  {}  {:.0f}/s  {} steps applied  {}", report.seconds,
                     counted(report.cases, "case"), per(report.cases, report.seconds),
                     report.all_steps().applied, counted(report.findings.size(), "finding"));
}

std::string summary_text(const CampaignReport& report, const StepList& steps) {
  std::string text = step_table(report, steps);
  if (!report.audit.empty()) text += audit_text(report.audit, steps);
  text +=
      fmt::format("\n{} in {:.1f} s{}: {:.0f} per CPU-second, with {:.1f} applied steps each; digest {}\n",
                  counted(report.cases, "case"), report.seconds, report.interrupted ? " (interrupted)" : "",
                  per(report.cases, report.cpu_seconds),
                  per(report.all_steps().applied, static_cast<double>(report.cases)), digest_text(report));
  if (report.fingerprinted != 0) {
    text += fmt::format("Fingerprints were compared in {}, and proved {} for all inputs.\n",
                        counted(report.fingerprinted, "case"), report.proved);
  }
  if (report.inconclusive != 0) {
    text +=
        fmt::format("{} took too much work to be judged in full.\n", counted(report.inconclusive, "case"));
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
    const StepCount& count = report.steps[kind];
    counts[std::string(steps.kinds()[kind].info.name)] = {
        {"applied", count.applied}, {"refused", count.refused}, {"cases", count.cases}};
  }
  Json findings = Json::array();
  for (const FindingGroup& group : report.findings) {
    findings.push_back(finding_json(group.finding, group.folder));
    findings.back()["count"] = group.count;
  }
  Json result = {{"seed", seed},
                 {"cases", report.cases},
                 {"inconclusive", report.inconclusive},
                 {"fingerprinted", report.fingerprinted},
                 {"proved", report.proved},
                 {"interrupted", report.interrupted},
                 {"seconds", report.seconds},
                 {"cpu_seconds", report.cpu_seconds},
                 {"digest", digest_text(report)},
                 {"steps", counts},
                 {"findings", findings}};
  if (!report.audit.empty()) result["audit"] = audit_json(report.audit, steps);
  return result;
}

}  // namespace nestsmith::cli
