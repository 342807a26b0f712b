// The elements and attributes are those of Jenkins's junit-10.xsd.

#include <nestsmith/fuzz/report/junit.h>
#include <nestsmith/fuzz/report/markup.h>
#include <nestsmith/fuzz/report/wording.h>

namespace nestsmith::fuzz {
namespace report {
namespace {

struct JunitCase {
  enum class Outcome : uint8_t { Passed, Failed, Skipped };

  std::string_view section;
  std::string name;
  Outcome outcome = Outcome::Passed;
  std::string_view type;  // of a failure
  std::string message;
  std::string body;
};

JunitCase fired_case(const CampaignReport& report) {
  return {"campaign", "min-fired",
          report.fired_too_seldom() ? JunitCase::Outcome::Failed : JunitCase::Outcome::Passed, "min-fired",
          fired_text(report)};
}

JunitCase finding_case(const FindingGroup& group) {
  constexpr size_t longest_part = 16384;
  const Finding& finding = group.finding;
  std::string body = clipped(finding.describe(), longest_part);
  body += fmt::format("  seen in {}\n", count_text(group));
  if (!group.folder.empty()) body += fmt::format("\n{}\n", replay_command(group.folder));
  body +=
      fmt::format("\n{}\n{}", clipped(finding.kernel, longest_part), clipped(finding.script(), longest_part));
  return {"findings",
          finding.group(),
          group.known ? JunitCase::Outcome::Skipped : JunitCase::Outcome::Failed,
          name_of(finding.kind),
          (group.known ? "Known: " : "") + first_line(finding.detail),
          body};
}

JunitCase step_case(const CampaignReport& report, size_t step) {
  const StepCount& count = report.steps[step];
  JunitCase test{"steps", report.step_names[step]};
  test.message = fmt::format("Applied {}, refused {}.", quantity(count.applied, "time"),
                             quantity(count.refused, "time"));
  if (const auto groups = new_findings_of(report, test.name); !groups.empty()) {
    test.outcome = JunitCase::Outcome::Failed;
    test.type = "guilty-step";
    test.message = fmt::format("The guilty step of {}.", quantity(groups.size(), "new finding"));
    for (const FindingGroup* group : groups) test.body += group->finding.group() + "\n";
  } else if (count.applied == 0) {
    test.outcome = JunitCase::Outcome::Skipped;
  }
  return test;
}

Markup case_element(const JunitCase& test) {
  // Some readers show only the message, and others only the text.
  const std::string& text = test.body.empty() ? test.message : test.body;
  Markup outcome = markup("<system-out>{}</system-out>", text);
  if (test.outcome == JunitCase::Outcome::Failed) {
    outcome = markup(R"(<failure type="{}" message="{}">{}</failure>)", test.type, test.message, text);
  } else if (test.outcome == JunitCase::Outcome::Skipped) {
    outcome = markup(R"(<skipped message="{}">{}</skipped>)", test.message, text);
  }
  return markup("    <testcase classname=\"nestsmith.{}\" name=\"{}\" time=\"0\">{}</testcase>\n",
                test.section, test.name, outcome);
}

Markup junit_properties(const CampaignReport& report) {
  Markup list;
  const auto add = [&](std::string_view name, const auto& value) {
    list += markup("      <property name=\"{}\" value=\"{}\"/>\n", name, value);
  };
  add("seed", report.seed);
  add("target", report.target.name);
  add("shard", fmt::format("{}/{}", report.shard.number, report.shard.count));
  add("cases", report.cases);
  add("fired", report.fired);
  add("digest", fmt::format("{:016x}", report.digest));
  add("interrupted", report.interrupted);
  return markup("    <properties>\n{}    </properties>\n", list);
}

Markup junit_document(const CampaignReport& report) {
  std::vector<JunitCase> tests{fired_case(report)};
  for (const FindingGroup& group : report.findings) tests.push_back(finding_case(group));
  for (size_t step = 0; step < report.steps.size(); ++step) tests.push_back(step_case(report, step));

  Markup content = junit_properties(report);
  for (const JunitCase& test : tests) content += case_element(test);
  const auto count = [&](JunitCase::Outcome outcome) {
    return std::ranges::count(tests, outcome, &JunitCase::outcome);
  };
  const Markup totals = markup(R"(tests="{}" failures="{}" errors="0" time="{:.3f}")", tests.size(),
                               count(JunitCase::Outcome::Failed), report.seconds);
  // Servers merge suites of one name, and so would mix the shards and targets of one build.
  std::string name = "nestsmith fuzz " + report.target.name;
  if (report.shard.count > 1) name += fmt::format(", shard {}/{}", report.shard.number, report.shard.count);
  return markup(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nestsmith" {0}>
  <testsuite name="{1}" {0} skipped="{2}">
{3}  </testsuite>
</testsuites>
)",
                totals, name, count(JunitCase::Outcome::Skipped), content);
}

}  // namespace
}  // namespace report

std::string junit_report(const CampaignReport& report) { return report::junit_document(report).source; }

}  // namespace nestsmith::fuzz
