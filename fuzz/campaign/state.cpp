#include <fmt/core.h>
#include <nestsmith/fuzz/campaign/state.h>

#include <nlohmann/json.hpp>

template <>
struct nlohmann::adl_serializer<nestsmith::fuzz::Finding> {
  static void to_json(nlohmann::json& json, const nestsmith::fuzz::Finding& finding) {
    json = encode(finding);
  }
  static void from_json(const nlohmann::json& json, nestsmith::fuzz::Finding& finding) {
    finding = nestsmith::fuzz::decode_finding(json.get<std::string>());
  }
};

namespace nestsmith {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepCount, applied, refused, cases)
NLOHMANN_JSON_SERIALIZE_ENUM(Refusal::Kind, {{Refusal::Kind::Unsupported, "unsupported"},
                                             {Refusal::Kind::Illegal, "illegal"},
                                             {Refusal::Kind::Unproven, "unproven"}})

namespace fuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Moment, seconds, cpu_seconds, cases, resident_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RefusalCount, kind, reason, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AuditCount, by_need)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AuditTotals::Example, nodes, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AuditTotals, count, smallest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepTotals, count, followers, refusals, affine, other)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Totals, cases, fired, inconclusive, fingerprinted, proved, digest, steps,
                                   timeline, latest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindingGroup, finding, count, reduced, first_case, first_cpu_seconds,
                                   reduce_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Triage::Sample, found, so_far)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Triage::Signature, samples, latest_sample, latest_group)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Triage, signatures, pending, groups)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CampaignState, totals, triage, folders, finished)

namespace {

constexpr int state_format = 1;

// A step that the list no longer has is left out, and a new one starts from nothing.
std::vector<StepTotals> in_order_of(std::span<const std::string> names, std::vector<StepTotals> saved,
                                    const std::vector<std::string>& saved_names) {
  std::vector<std::optional<size_t>> places;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(saved_names, name);
    places.emplace_back();
    if (found != saved_names.end()) places.back() = found - saved_names.begin();
  }
  std::vector<StepTotals> steps;
  for (const std::optional<size_t>& place : places) {
    StepTotals step = place ? std::move(saved.at(*place)) : StepTotals();
    const std::vector<uint64_t> followers = std::exchange(step.followers, {});
    for (const std::optional<size_t>& next : places)
      step.followers.push_back(place && next ? followers.at(*next) : 0);
    for (auto& [key, refusal] : step.refusals) refusal.step = steps.size();
    steps.push_back(std::move(step));
  }
  return steps;
}

void check_references(const Triage& triage) {
  for (const auto& [name, signature] : triage.signatures) {
    if (!triage.pending.contains(signature.latest_sample) && !triage.groups.contains(signature.latest_group))
      throw Error(fmt::format("the findings of {} are missing", name));
  }
}

}  // namespace

std::string state_text(const CampaignState& state, std::span<const std::string> step_names) {
  nlohmann::json json = state;
  json["format"] = state_format;
  json["step_names"] = step_names;
  // A reason may quote any bytes.
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

CampaignState parse_state(std::string_view text, std::span<const std::string> step_names) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (json.at("format") != state_format) {
      throw Error(
          fmt::format("its format is {}, and this version reads {}", json.at("format").dump(), state_format));
    }
    CampaignState state = json;
    state.totals.steps = in_order_of(step_names, std::move(state.totals.steps), json.at("step_names"));
    check_references(state.triage);
    return state;
  } catch (const nlohmann::json::exception& error) {
    throw Error(error.what());
  } catch (const std::out_of_range&) {
    throw Error("the counts of some steps are missing");
  }
}

}  // namespace fuzz
}  // namespace nestsmith
