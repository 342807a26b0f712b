// Charts of throughput and memory. Places are percentages, so that the text keeps its size at any width.

#include <nestsmith/fuzz/report/sections.h>
#include <nestsmith/fuzz/report/wording.h>

#include <cmath>
#include <utility>

namespace nestsmith::fuzz::report {
namespace {

// A value that held from one time to another.
struct ChartSpan {
  double from = 0;
  double to = 0;
  double value = 0;
};

struct Chart {
  std::string_view title;
  std::string_view unit;
  std::vector<ChartSpan> spans;
};

constexpr double most_ticks = 5;
constexpr double most_spans = 60;

// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double round_interval(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

Markup value_axis(double interval, int intervals) {
  Markup axis;
  for (int tick = 0; tick <= intervals; ++tick) {
    axis += markup(
        R"(<line x2="100%" y1="{0:.2f}%" y2="{0:.2f}%"/><text class="y" x="-8" y="{0:.2f}%">{1}</text>)",
        100 - 100 * ratio(tick, intervals), rate_text(tick * interval));
  }
  return axis;
}

Markup time_axis(double seconds) {
  const auto [unit, name] = seconds >= 4 * 3600 ? std::pair(3600, "h")
                            : seconds >= 4 * 60 ? std::pair(60, "min")
                                                : std::pair(1, "s");
  const double length = seconds / unit;
  const double interval = round_interval(length / most_ticks);
  Markup axis;
  for (int tick = 0; tick * interval <= length; ++tick) {
    axis += markup(R"(<text class="x" x="{:.2f}%" y="100%" dy="20">{:g} {}</text>)",
                   100 * tick * interval / length, tick * interval, name);
  }
  return axis;
}

Markup chart_figure(const Chart& chart, const Markup& marks) {
  const double seconds = chart.spans.back().to;
  const double highest = std::ranges::max(chart.spans, {}, &ChartSpan::value).value;
  const double reach = highest > 0 ? 1.05 * highest : 1;
  const double interval = round_interval(reach / most_ticks);
  const int intervals = static_cast<int>(std::ceil(reach / interval));
  const auto x = [&](double time) { return 100 * time / seconds; };
  const auto y = [&](double value) { return 100 - 100 * value / (interval * intervals); };

  std::string points = fmt::format("0,{:.2f}", y(chart.spans.front().value));
  Markup bands;
  for (const ChartSpan& span : chart.spans) {
    points += fmt::format(" {:.2f},{:.2f}", x((span.from + span.to) / 2), y(span.value));
    bands += markup(R"(<rect x="{:.2f}" width="{:.2f}" height="100"><title>{}: {} {}</title></rect>)",
                    x(span.from), x(span.to - span.from), duration_text(span.to), rate_text(span.value),
                    chart.unit);
  }
  points += fmt::format(" 100,{:.2f}", y(chart.spans.back().value));
  return markup(R"(<figure class="card chart"><figcaption><b>{0}</b> {1}</figcaption>
<div><svg role="img" aria-label="{0} over time">{2}{3}<svg viewBox="0 0 100 100" preserveAspectRatio="none">
<polygon points="0,100 {4} 100,100"/><polyline points="{4}"/>{5}</svg>{6}</svg></div></figure>
)",
                chart.title, chart.unit, value_axis(interval, intervals), time_axis(seconds), points, bands,
                marks);
}

// Findings are dated in CPU time.
double wall_seconds_at(const std::vector<Moment>& timeline, double cpu_seconds) {
  Moment before;
  for (const Moment& moment : timeline) {
    if (moment.cpu_seconds >= cpu_seconds) {
      return std::lerp(before.seconds, moment.seconds,
                       ratio(cpu_seconds - before.cpu_seconds, moment.cpu_seconds - before.cpu_seconds));
    }
    before = moment;
  }
  return before.seconds;
}

// Over a short time the rate is mostly noise, so neighbours are joined. Each keeps its peak of memory.
std::vector<Moment> pooled(const std::vector<Moment>& timeline) {
  std::vector<Moment> moments;
  double start = 0;
  uint64_t peak = 0;
  for (const Moment& moment : timeline) {
    const double shortest = timeline.back().seconds / most_spans;
    const bool has_room =
        moment.seconds - start >= shortest && timeline.back().seconds - moment.seconds >= shortest / 2;
    peak = std::max(peak, moment.resident_bytes);
    if (moment.seconds <= start || (!has_room && &moment != &timeline.back())) continue;
    moments.push_back(moment);
    moments.back().resident_bytes = std::exchange(peak, 0);
    start = moment.seconds;
  }
  return moments;
}

Markup finding_marks(const CampaignReport& report, double seconds) {
  Markup marks;
  for (const FindingGroup& group : report.findings) {
    marks += markup(
        R"(<a href="#{}"><circle class="{}" cx="{:.2f}%" cy="100%" r="4.5"><title>{}</title></circle></a>)",
        anchor_of(report, group), group.known ? "known" : "bad",
        100 * wall_seconds_at(report.timeline, group.first_cpu_seconds) / seconds, group.finding.group());
  }
  return marks;
}

}  // namespace

Markup timeline_section(const CampaignReport& report) {
  Chart throughput{"Throughput", "cases per second"};
  Chart memory{"Memory", "MiB resident"};
  Moment before;
  for (const Moment& moment : pooled(report.timeline)) {
    const double cases = moment.cases > before.cases ? static_cast<double>(moment.cases - before.cases) : 0;
    throughput.spans.push_back({before.seconds, moment.seconds, cases / (moment.seconds - before.seconds)});
    memory.spans.push_back({before.seconds, moment.seconds, ratio(moment.resident_bytes, 1U << 20U)});
    before = moment;
  }
  if (throughput.spans.empty()) return empty_note("The campaign was too short to chart.");
  return markup(R"(<p>Of all processes together.{}</p><div class="charts">{}{}</div>)",
                report.findings.empty() ? "" : " A dot marks the first case of a finding.",
                chart_figure(throughput, finding_marks(report, before.seconds)), chart_figure(memory, {}));
}

}  // namespace nestsmith::fuzz::report
