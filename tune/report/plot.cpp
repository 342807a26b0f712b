#include <nestsmith/tune/report/plot.h>

#include <algorithm>
#include <cmath>

namespace nestsmith::tuning {
namespace {

using fuzz::report::Markup;
using fuzz::report::markup;

// Whole powers of ten, from one place in the picture to another.
struct LogAxis {
  LogAxis(double least, double most, double from, double to)
      : first(static_cast<int>(std::floor(std::log10(least)))),
        last(static_cast<int>(std::ceil(std::log10(most)))),
        start(from),
        end(to) {}

  [[nodiscard]] double place(double value) const {
    return start + (end - start) * (std::log10(value) - first) / (last - first);
  }

  int first, last;
  double start, end;
};

Markup label(std::string_view style, double x, double y, const std::string& text) {
  return markup(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, x, y, text);
}

Markup segment(std::string_view style, double x1, double y1, double x2, double y2) {
  return markup(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)", style, x1, y1, x2,
                y2);
}

Markup grid(const LogAxis& x, const LogAxis& y) {
  Markup lines;
  for (int power = x.first; power <= x.last; ++power) {
    const double value = std::pow(10, power);
    lines += segment("grid", x.place(value), y.start, x.place(value), y.end);
    lines += label("middle", x.place(value), y.start + 18, fmt::format("{:g}", value));
  }
  for (int power = y.first; power <= y.last; ++power) {
    const double value = std::pow(10, power);
    lines += segment("grid", x.start, y.place(value), x.end, y.place(value));
    lines += label("end", x.start - 8, y.place(value) + 4, with_prefix(value));
  }
  lines += label("middle", (x.start + x.end) / 2, y.start + 40, "operations per byte");
  lines += label("middle", x.start, y.end - 14, "operations per second");
  return lines;
}

}  // namespace

std::string with_prefix(double amount) {
  constexpr std::array<std::string_view, 5> prefixes = {"", "k", "M", "G", "T"};
  size_t prefix = 0;
  for (; amount >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) amount /= 1000;
  return fmt::format("{:.3g} {}", amount, prefixes[prefix]);
}

Markup roofline_plot(const KernelDemand& demand, const Roofs& roofs, std::span<const StepTime> times) {
  const double intensity = demand.operations / demand.bytes;
  const auto [narrow, wide] = std::minmax(roofs.near_bytes, roofs.far_bytes);
  std::vector<std::pair<size_t, double>> points;
  double slowest = roofs.operations / 10;
  double fastest = roofs.operations;
  for (size_t step = 0; step < times.size(); ++step) {
    if (times[step].is_cut_short || times[step].seconds <= 0) continue;
    const double rate = points.emplace_back(step, demand.operations / times[step].seconds).second;
    slowest = std::min(slowest, rate);
    fastest = std::max(fastest, rate);
  }
  const LogAxis x(std::min(intensity, roofs.operations / wide) / 3,
                  std::max(intensity, roofs.operations / narrow) * 3, 80, 740);
  const LogAxis y(slowest / 1.2, fastest * 1.5, 340, 34);

  Markup shapes = grid(x, y);
  const double top = y.place(roofs.operations);
  for (const bool is_far : {true, false}) {
    const double rate = is_far ? roofs.far_bytes : roofs.near_bytes;
    const double from = std::max(std::pow(10, x.first), std::pow(10, y.first) / rate);
    shapes += segment(is_far ? "roof far" : "roof", x.place(from), y.place(from * rate),
                      x.place(roofs.operations / rate), top);
  }
  shapes += segment("roof", x.place(roofs.operations / wide), top, x.end, top);
  shapes += label("end", x.end - 6, top - 8, fmt::format("peak: {}op/s", with_prefix(roofs.operations)));
  // The start and the result go on top.
  std::ranges::rotate(points, points.begin() + 1);
  for (const auto& [step, rate] : points) {
    const bool is_last = step + 1 == times.size();
    const bool is_named = step == 0 || is_last;
    const std::string name = step == 0 ? "start" : (is_last ? "result" : fmt::format("step {}", step));
    const std::string text = fmt::format("{}: {}op/s", name, with_prefix(rate));
    shapes += markup(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)",
                     is_last ? "result" : "", x.place(intensity), y.place(rate), is_named ? 6 : 3, text);
    // On opposite sides, in case they are level.
    if (is_named)
      shapes += label(is_last ? "name" : "name end", x.place(intensity) + (is_last ? 11 : -11),
                      y.place(rate) + 13, text);
  }
  return markup(
      R"(<svg class="roofline" viewBox="0 0 820 392" role="img" aria-label="Roofline plot">{}</svg>)",
      shapes);
}

}  // namespace nestsmith::tuning
