// Each finding: what failed, how to see it again, and what each step did to the kernel.

#include <nestsmith/fuzz/report/listing.h>
#include <nestsmith/fuzz/report/sections.h>
#include <nestsmith/fuzz/report/wording.h>

namespace nestsmith::fuzz::report {
namespace {

// These keep the page quick to write and to open. The folders hold everything.
constexpr size_t longest_shown_detail = 8000;
constexpr size_t longest_shown_inputs = 300;
constexpr size_t listing_bytes_per_page = size_t{4} << 20U;

constexpr size_t open_findings = 3;
constexpr size_t open_steps = 4;

Markup step_stage(const Finding& finding, size_t step) {
  const bool last = step + 1 == finding.steps.size();
  const bool guilty = last && blames_a_step(finding);
  Markup note = guilty ? markup(R"(<span class="badge bad">guilty step</span>)") : Markup();
  Markup content;
  if (step < finding.results.size()) {
    ChangeListing change =
        change_listing(step == 0 ? finding.kernel : finding.results[step - 1], finding.results[step]);
    note += change.counts;
    content = std::move(change.rows);
  } else {
    const bool ran = finding.kind == FailureKind::WrongResult || finding.kind == FailureKind::Fault ||
                     finding.kind == FailureKind::StrayWrite;
    content = markup("<p>{}</p>", guilty && !ran && step == finding.results.size()
                                      ? "The step gave no valid kernel."
                                      : "The kernel after this step was not recorded.");
  }
  return stage(fmt::format("Step {}", step + 1), finding.steps[step], note, content, guilty,
               last || (finding.steps.size() <= open_steps && step < finding.results.size()));
}

std::string runner_name(const Finding& finding) {
  if (finding.culprit == Culprit::Interpreter) return "the interpreter";
  return finding.trial.isa ? fmt::format("the native back end ({})", name_of(*finding.trial.isa))
                           : "the native back end";
}

Markup stages(const Finding& finding) {
  Markup all = kernel_stage(finding.kernel);
  for (size_t step = 0; step < finding.steps.size(); ++step) all += step_stage(finding, step);
  if (finding.culprit == Culprit::Compiler) {
    all += stage("Passes", finding.guilty_step(), markup(R"(<span class="badge bad">guilty pass</span>)"),
                 markup("<pre>{}</pre>", clipped(finding.script(), longest_shown_detail)), /*guilty=*/true,
                 /*open=*/true);
  } else if (finding.culprit != Culprit::Step) {
    all += stage("Run", runner_name(finding), markup(R"(<span class="badge bad">at fault</span>)"),
                 markup("<p>No step is to blame: {} fails on {}.</p>", runner_name(finding),
                        finding.steps.empty() ? "the untransformed kernel" : "the last step’s kernel"),
                 /*guilty=*/true, /*open=*/true);
  }
  return all;
}

// Relative to the page, so that the two can be moved together. The leading "./" rules out any scheme.
std::string link_to(const std::filesystem::path& folder, const std::filesystem::path& page) {
  const auto resolved = [](const std::filesystem::path& path) {
    return std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
  };
  std::string link = "./";
  for (const unsigned char c : resolved(folder).lexically_relative(resolved(page.parent_path())).string()) {
    const bool plain = std::isalnum(c) != 0 || c == '/' || c == '-' || c == '_' || c == '.';
    link += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return link + "/";
}

Markup finding_facts(const CampaignReport& report, const FindingGroup& group) {
  const Finding& finding = group.finding;
  Markup facts;
  const auto add = [&](std::string_view name, const auto& value) {
    facts += markup("<dt>{}</dt><dd>{}</dd>", name, value);
  };
  add("Failure", name_of(finding.kind));
  std::vector<std::string> sizes;
  for (const Size& size : finding.trial.sizes)
    sizes.push_back(fmt::format("{} = {}", size.name.text(), size.value));
  if (!sizes.empty()) add("Sizes", fmt::format("{}", fmt::join(sizes, ", ")));
  if (const std::string& inputs = finding.trial.arguments; !inputs.empty()) {
    add("Inputs", markup("<code>{}</code>", clipped(inputs, longest_shown_inputs)));
  }
  if (finding.culprit == Culprit::Compiler) add("Compiler", finding.compilation.version);
  add("From", finding.origin);
  add("First seen", fmt::format("in case {}, after {} of CPU time", group.first_case,
                                duration_text(group.first_cpu_seconds)));
  if (!group.folder.empty()) {
    add("Folder",
        markup(R"(<a href="{}">{}</a>)", link_to(group.folder, report.page), group.folder.string()));
    add("Replay", markup(R"(<code class="command">{}</code>)", replay_command(group.folder)));
  }
  return markup("<dl>{}</dl>", facts);
}

// New ones first, and then the commonest.
std::vector<const FindingGroup*> in_reading_order(const std::vector<FindingGroup>& findings) {
  std::vector<const FindingGroup*> groups;
  for (const FindingGroup& group : findings) groups.push_back(&group);
  std::ranges::sort(groups, {},
                    [](const FindingGroup* group) { return std::tuple(group->known, ~group->count, group); });
  return groups;
}

}  // namespace

Markup findings_section(const CampaignReport& report) {
  if (report.findings.empty()) return empty_note(fmt::format("None in {}.", quantity(report.cases, "case")));
  // Many findings are easier to survey as a list.
  const size_t fresh = std::ranges::count(report.findings, false, &FindingGroup::known);
  Markup all;
  for (const FindingGroup* group : in_reading_order(report.findings)) {
    const Finding& finding = group->finding;
    const bool open = !group->known && fresh <= open_findings;
    all += markup(R"(<details class="finding" id="{}"{}>
<summary><span class="badge {}">{}</span><code>{}</code><span class="gist">{}</span><span class="count">{}</span></summary>
<div class="body"><pre>{}</pre>{}{}</div></details>
)",
                  anchor_of(report, *group), open_if(open), group->known ? "known" : "bad",
                  group->known ? "known" : "new", finding.group(), first_line(finding.detail),
                  count_text(*group), clipped(finding.detail, longest_shown_detail),
                  finding_facts(report, *group),
                  all.source.size() < listing_bytes_per_page
                      ? stages(finding)
                      : markup("<p>The page is full. The kernel and the steps are in the folder.</p>"));
  }
  return markup(R"(<div class="card findings">{}</div>)", all);
}

}  // namespace nestsmith::fuzz::report
