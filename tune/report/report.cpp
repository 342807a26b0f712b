#include <nestsmith/backends/native/isa.h>
#include <nestsmith/fuzz/report/listing.h>
#include <nestsmith/fuzz/report/page.h>
#include <nestsmith/ir/text/print.h>
#include <nestsmith/ir/time_text.h>
#include <nestsmith/tune/report/plot.h>
#include <nestsmith/tune/report/report.h>

#include <algorithm>
#include <cmath>

namespace nestsmith {
namespace tuning {
namespace {

using fuzz::report::Markup;
using fuzz::report::markup;

constexpr std::string_view tuning_style = R"css(
.tiles { grid-template-columns: repeat(auto-fit, minmax(170px, 1fr)) }
.times td:nth-child(2) { white-space: normal; overflow-wrap: anywhere }
.times td:last-child { width: 28% }
.times .bar { width: 100%; margin: 0 }
.roofline { display: block; width: 100%; max-width: 900px; margin: 12px auto }
.roofline text { fill: var(--dim); font-size: 12px }
.roofline .name { fill: var(--text); font-weight: 600 }
.roofline .middle { text-anchor: middle }
.roofline .end { text-anchor: end }
.roofline .grid { stroke: var(--line) }
.roofline .roof { stroke: var(--accent); stroke-width: 2; stroke-linecap: round }
.roofline .far { stroke-dasharray: 6 6 }
.roofline circle { fill: var(--dim); stroke: var(--card) }
.roofline .result { fill: var(--good) }
.stage { background: var(--card) }
)css";

// Steps past these many bytes of listings have none, which keeps the page quick to open.
constexpr size_t most_diff_bytes = size_t{4} << 20U;

bool is_whole(const StepTime& time) { return time.failure.empty() && !time.is_cut_short; }

std::string step_time_text(const StepTime& time) {
  if (!time.failure.empty()) return "not timed: " + time.failure;
  return (time.is_cut_short ? "over " : "") + time_text(time.seconds);
}

Markup times_table(const History& history, std::span<const StepTime> times) {
  const double longest = std::ranges::max(times, {}, &StepTime::seconds).seconds;
  Markup rows;
  for (size_t i = 0; i < times.size(); ++i) {
    const StepTime& time = times[i];
    rows += markup(
        R"(<tr><td class="n">{}</td><td><a href="#step-{}"><code>{}</code></a></td><td class="n">{}</td>)"
        R"(<td class="n">{}</td><td><span class="bar"><i style="width: {:.1f}%"></i></span></td></tr>)"
        "\n",
        i == 0 ? "" : std::to_string(i), i, i == 0 ? "(start)" : history.steps[i - 1].text,
        step_time_text(time), is_whole(time) ? fmt::format("{:.2f}×", times[0].seconds / time.seconds) : "",
        100 * time.seconds / longest);
  }
  return markup(R"(<p>The least of repeated runs. A step often pays off only with those that follow it.</p>
<div class="card scroll"><table class="data times"><thead><tr><th class="n">#</th><th>Step</th><th class="n">Time</th>
<th class="n">Speed-up</th><th></th></tr></thead><tbody>{}</tbody></table></div>)",
                rows);
}

Markup step_diffs(const History& history, std::span<const StepTime> times) {
  std::string before = to_string(history.start);
  Markup all = markup(R"(<div id="step-0">{}</div>)", fuzz::report::kernel_stage(before));
  for (size_t i = 1; i < times.size(); ++i) {
    const Applied& step = history.steps[i - 1];
    std::string after = to_string(step.kernel);
    auto [note, content] = fuzz::report::change_listing(before, after);
    if (all.source.size() > most_diff_bytes)
      content = markup("<p>The page has no room for this listing.</p>");
    note += markup("<span>{}</span>", step_time_text(times[i]));
    all += markup("<div id=\"step-{}\">{}</div>\n", i,
                  fuzz::report::stage(fmt::format("Step {}", i), step.text, note, content, /*guilty=*/false,
                                      /*open=*/false));
    before = std::move(after);
  }
  return all;
}

Markup roofline_section(const KernelDemand& demand, const Roofs& roofs, std::span<const StepTime> times) {
  return markup(
      R"(<p>The kernel as it came does about <b>{}op</b> on {}, and its arguments take <b>{}B</b> of traffic.
The solid slope is the bandwidth over arrays of their size, <b>{}B/s</b>; the dashed one is that of memory,
<b>{}B/s</b>. The roofs were measured on this machine. Division and functions such as <code>exp</code> count as one
operation, so they keep a kernel below the peak.</p><div class="card">{}</div>)",
      with_prefix(demand.operations), is_float(demand.type) ? name_of(demand.type) : "integers",
      with_prefix(demand.bytes), with_prefix(roofs.near_bytes), with_prefix(roofs.far_bytes),
      roofline_plot(demand, roofs, times));
}

Markup tuning_header(const Kernel& kernel, int threads, const Markup& tiles) {
  Markup facts;
  const auto add = [&](std::string_view name, const std::string& value) {
    facts += markup("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  };
  for (const Size& size : kernel->sizes) add(size.name.text(), std::to_string(size.value));
  add("Floats", kernel->relaxed ? "relaxed" : "strict");
  add("Threads", std::to_string(threads));
  add("Instructions", std::string(name_of(default_isa())));
  return markup(R"(<header><h1>{}</h1><dl>{}</dl><div class="tiles">{}</div></header>)", kernel->name.text(),
                facts, tiles);
}

Markup tuning_page(const History& history, const TuningReportOptions& options) {
  using fuzz::report::tile;
  const std::vector<StepTime> times = step_times(history, options.threads, options.seconds);
  const double seconds = times.back().seconds;
  Markup tiles = tile("Start", time_text(times[0].seconds), "");
  tiles +=
      tile("Result", time_text(seconds), fmt::format("{:.2f} times as fast", times[0].seconds / seconds));

  fuzz::report::Page page("Nestsmith tuning", tuning_style);
  page.add("times", "Time after each step", times_table(history, times));
  if (const KernelDemand demand = kernel_demand(history.start); demand.operations > 0 && demand.bytes > 0) {
    const Roofs roofs = measure_roofs(demand, options.threads);
    const double least = std::max(demand.operations / roofs.operations, demand.bytes / roofs.near_bytes);
    const bool is_arithmetic = least > demand.bytes / roofs.near_bytes;
    tiles += tile("Rate", with_prefix(demand.operations / seconds) + "op/s",
                  with_prefix(demand.bytes / seconds) + "B/s");
    tiles += tile("Of the roof", fmt::format("{:.0f}%", 100 * least / seconds),
                  is_arithmetic ? "which arithmetic sets" : "which bandwidth sets");
    page.add("roofline", "Roofline", roofline_section(demand, roofs, times));
  } else {
    page.add(
        "roofline", "Roofline",
        markup(R"(<p class="card empty">There is none, since the kernel does no arithmetic on data.</p>)"));
  }
  page.add("changes", "What each step changed", step_diffs(history, times));
  return page.whole(fmt::format("{} · Nestsmith tuning", history.start->name.text()),
                    tuning_header(history.start, options.threads, tiles));
}

}  // namespace
}  // namespace tuning

std::string tuning_report(const History& history, const TuningReportOptions& options) {
  return tuning::tuning_page(history, options).source;
}

}  // namespace nestsmith
