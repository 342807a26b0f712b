// The heat map of which step was applied right after which.

#include <nestsmith/fuzz/report/sections.h>
#include <nestsmith/fuzz/report/wording.h>

namespace nestsmith::fuzz::report {
namespace {

constexpr size_t heat_shades = 7;  // h1 to h7 in style.h; h0 is for pairs that were never seen

// The least count of each shade: powers of the smallest base that covers `highest`.
std::vector<uint64_t> shade_floors(uint64_t highest) {
  std::vector<uint64_t> floors;
  for (const uint64_t base : {2, 3, 4, 5, 10, 100, 1000}) {
    floors = {1};
    while (floors.back() <= highest / base) floors.push_back(floors.back() * base);
    if (floors.size() <= heat_shades) break;
  }
  return floors;
}

size_t shade_of(uint64_t count, const std::vector<uint64_t>& floors) {
  return std::ranges::upper_bound(floors, count) - floors.begin();
}

Markup heat_legend(const std::vector<uint64_t>& floors) {
  Markup keys = markup(R"(<span><i class="h0"></i>never</span>)");
  for (const uint64_t least : floors) {
    keys += markup(R"(<span><i class="h{}"></i>{}+</span>)", shade_of(least, floors), grouped(least));
  }
  return markup(R"(<div class="legend">{}</div>)", keys);
}

}  // namespace

Markup pairs_section(const CampaignReport& report) {
  const std::vector<uint64_t>& pairs = report.step_pairs;
  const size_t seen = pairs.size() - std::ranges::count(pairs, 0);
  if (seen == 0) return empty_note("No case applied two steps.");
  const std::vector<uint64_t> floors = shade_floors(std::ranges::max(pairs));

  std::vector<Markup> names;
  Markup heads;
  for (const std::string& name : report.step_names) {
    names.push_back(markup("{}", name));
    heads += markup(R"(<th scope="col"><span>{}</span></th>)", names.back());
  }
  Markup rows;
  for (size_t first = 0; first < names.size(); ++first) {
    rows += markup(R"(<tr><th scope="row">{}</th>)", names[first]);
    for (size_t second = 0; second < names.size(); ++second) {
      const uint64_t count = pairs.at(first * names.size() + second);
      rows += markup(R"(<td class="h{}" title="{}, then {}: {}"></td>)", shade_of(count, floors),
                     names[first], names[second], grouped(count));
    }
    rows += markup("</tr>\n");
  }
  return markup(
      R"(<p><b>{} of {} seen ({}).</b> A cell counts how often its column’s step was applied right after
its row’s. Point at it for the number.</p>
<div class="card">{}<div class="scroll"><table class="heat"><thead><tr><td></td>{}</tr></thead>
<tbody>{}</tbody></table></div></div>)",
      grouped(seen), quantity(pairs.size(), "pair"), share_text(seen, pairs.size()), heat_legend(floors),
      heads, rows);
}

}  // namespace nestsmith::fuzz::report
