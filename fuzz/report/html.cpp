// The page's frame, its summary and its tables.

#include <nestsmith/fuzz/report/html.h>
#include <nestsmith/fuzz/report/page.h>
#include <nestsmith/fuzz/report/sections.h>
#include <nestsmith/fuzz/report/wording.h>

namespace nestsmith::fuzz {
namespace report {
namespace {

constexpr size_t open_refusals = 15;
constexpr size_t most_refusals = 500;

std::string verdict_text(const CampaignReport& report) {
  const size_t known = std::ranges::count(report.findings, true, &FindingGroup::known);
  const size_t fresh = report.findings.size() - known;
  std::string text = fresh > 0   ? quantity(fresh, "new finding")
                     : known > 0 ? "No new findings"
                                 : "No findings";
  if (known > 0) text += fmt::format(", {} known", grouped(known));
  if (report.cases == 0 && report.findings.empty()) text = "No case was run";
  if (report.fired_too_seldom())
    text += fresh > 0 ? ", and too few cases fired" : ", but too few cases fired";
  return text;
}

Markup summary_tiles(const CampaignReport& report) {
  Markup tiles;
  const auto add = [&](std::string_view name, const std::string& value, const std::string& note) {
    tiles += tile(name, value, note);
  };
  add("Cases", grouped(report.cases),
      fmt::format("{} failed\n{} inconclusive", grouped(report.failed_cases()),
                  grouped(report.inconclusive)));
  add("Time", duration_text(report.seconds),
      fmt::format("{} of CPU\n{}", duration_text(report.cpu_seconds), quantity(report.jobs, "job")));
  add("Cases per second", rate_text(ratio(report.cases, report.seconds)),
      rate_text(ratio(report.cases, report.cpu_seconds)) + " per CPU-second");
  add("Fired", share_text(report.fired, report.cases),
      report.min_fired_percent > 0 ? fmt::format("at least {}% required", report.min_fired_percent)
                                   : quantity(report.fired, "case"));
  add("Steps applied", grouped(report.all_steps().applied), grouped(report.all_steps().refused) + " refused");
  add("Proved for all inputs", grouped(report.proved),
      fmt::format("of {} tried", grouped(report.fingerprinted)));
  return markup(R"(<div class="tiles">{}</div>)", tiles);
}

// A page that a killed campaign left must not say that it passed.
Markup status_badges(const CampaignReport& report) {
  Markup badges;
  const auto add = [&](std::string_view tone, std::string_view text) {
    badges += markup(R"(<span class="badge {}">{}</span> )", tone, text);
  };
  if (report.running) {
    add("warn", "unfinished");
  } else {
    add(report.passed() ? "good" : "bad", report.passed() ? "passed" : "failed");
  }
  if (report.interrupted) add("warn", "interrupted");
  return badges;
}

Markup page_header(const CampaignReport& report) {
  Markup facts;
  const auto add = [&](std::string_view name, const auto& value) {
    facts += markup("<div><dt>{}</dt><dd><code>{}</code></dd></div>", name, value);
  };
  add("Target", report.target.name);
  add("Seed", report.seed);
  add("Shard", fmt::format("{}/{}", report.shard.number, report.shard.count));
  add("Digest", fmt::format("{:016x}", report.digest));
  if (!report.kernels.empty())
    add("Kernels", clipped(fmt::format("{}", fmt::join(report.kernels, ", ")), 500));
  return markup(
      R"(<header><h1>{}<span>{}</span></h1>{}<dl>{}</dl>{}</header>)", status_badges(report),
      verdict_text(report),
      report.fired_too_seldom() ? markup(R"(<p class="alert">{}</p>)", fired_text(report)) : Markup(), facts,
      summary_tiles(report));
}

Markup share_cell(uint64_t part, uint64_t whole) {
  return markup(R"(<td class="n">{}<span class="bar"><i style="width:{:.1f}%"></i></span></td>)",
                share_text(part, whole), 100 * std::min(ratio(part, whole), 1.0));
}

Markup step_row(const CampaignReport& report, size_t step) {
  const StepCount& count = report.steps[step];
  Markup remark;
  if (const auto groups = new_findings_of(report, report.step_names[step]); !groups.empty()) {
    remark = markup(R"( <a class="badge bad" href="#{}">{}</a>)", anchor_of(report, *groups.front()),
                    quantity(groups.size(), "finding"));
  } else if (count.applied == 0) {
    remark = markup(R"( <span class="badge warn">never applied</span>)");
  }
  Markup needless;
  if (!report.audit.empty()) {
    AuditCount audit = report.audit[step].affine;
    audit += report.audit[step].other;
    needless =
        markup(R"(<td class="n">{} of {}</td>)", grouped(audit.of(Need::Needless)), grouped(audit.judged()));
  }
  return markup("<tr><td><code>{}</code>{}</td><td class=\"n\">{}</td><td class=\"n\">{}</td>{}{}{}</tr>\n",
                report.step_names[step], remark, grouped(count.applied), grouped(count.refused),
                share_cell(count.applied, count.applied + count.refused),
                share_cell(count.cases, report.cases), needless);
}

Markup steps_section(const CampaignReport& report) {
  if (report.steps.empty()) return empty_note("The campaign had no steps.");
  Markup rows;
  for (size_t step = 0; step < report.steps.size(); ++step) rows += step_row(report, step);
  return markup(
      R"(<div class="card scroll"><table class="data"><thead><tr><th>Step</th><th class="n">Applied</th>
<th class="n">Refused</th><th class="n">Accepted</th><th class="n">In cases</th>{}</tr></thead>
<tbody>{}</tbody></table></div>)",
      report.audit.empty() ? Markup() : markup(R"(<th class="n">Needless refusals</th>)"), rows);
}

Markup refusal_table(const CampaignReport& report, size_t first, size_t end) {
  Markup rows;
  for (const RefusalCount& refusal : std::span(report.refusals).subspan(first, end - first)) {
    rows += markup(
        R"(<tr><td class="n">{0}</td><td><code>{1}</code></td><td><span class="badge {2}">{2}</span></td><td>{3}</td></tr>)",
        grouped(refusal.count), report.step_names.at(refusal.step), name_of(refusal.kind),
        clipped(refusal.reason, 500));
  }
  return markup(
      R"(<div class="scroll"><table class="data reasons"><thead><tr><th class="n">Times</th><th>Step</th>
<th>Kind</th><th>Example</th></tr></thead><tbody>{}</tbody></table></div>)",
      rows);
}

Markup refusals_section(const CampaignReport& report) {
  const size_t all = report.refusals.size();
  if (all == 0) return empty_note("No step was refused.");
  Markup tables = refusal_table(report, 0, std::min(all, open_refusals));
  if (const size_t end = std::min(all, most_refusals); end > open_refusals) {
    tables += markup(R"(<details class="more"><summary>The next {}</summary>{}</details>)",
                     end - open_refusals, refusal_table(report, open_refusals, end));
  }
  return markup(
      R"(<p><b>{}.</b> Those that differ only in names and numbers count as one.</p><div class="card">{}</div>)",
      quantity(all, "reason"), tables);
}

Markup whole_page(const CampaignReport& report) {
  Page page("Nestsmith campaign");
  page.add("findings", "Findings", findings_section(report));
  page.add("time", "Over time", timeline_section(report));
  page.add("pairs", "Step pairs", pairs_section(report));
  page.add("refusals", "Refusals", refusals_section(report));
  page.add("steps", "Steps", steps_section(report));
  return page.whole(fmt::format("{} · Nestsmith campaign, seed {}", verdict_text(report), report.seed),
                    page_header(report));
}

}  // namespace
}  // namespace report

std::string html_report(const CampaignReport& report) { return report::whole_page(report).source; }

}  // namespace nestsmith::fuzz
