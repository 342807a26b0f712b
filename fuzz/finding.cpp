// Findings as text, and their folders.

#include <fmt/format.h>
#include <nestsmith/fuzz/finding.h>
#include <nestsmith/ir/hash.h>
#include <nestsmith/ir/write_file.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <sstream>

namespace nestsmith::fuzz {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr std::array isa_names = {name_of(Isa::Avx2), name_of(Isa::Avx512)};

template <class Enum>
Enum enumerator(std::span<const std::string_view> names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw Error(fmt::format("{} is none of {}", name.dump(), fmt::join(names, ", ")));
  return static_cast<Enum>(found - names.begin());
}

// A message may quote any bytes.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// All but the kernel and the steps. The seed is a string, since many readers round numbers to 53 bits.
Json facts_of(const Finding& finding) {
  const Trial& trial = finding.trial;
  Json sizes = Json::object();
  for (const Size& size : trial.sizes) sizes[size.name.str()] = size.value;
  return {{"format", format_version},
          {"kind", name_of(finding.kind)},
          {"culprit", name_of(finding.culprit)},
          {"detail", finding.detail},
          {"origin", finding.origin},
          {"sizes", sizes},
          {"input_seed", std::to_string(trial.inputs.seed)},
          {"input_style", input_style_names[static_cast<size_t>(trial.inputs.style)]},
          {"reference", engine_names[static_cast<size_t>(trial.engine)]},
          {"isa", trial.isa ? Json(name_of(*trial.isa)) : Json()},
          {"hang_seconds", trial.limits.hang_seconds}};
}

Finding from_facts(const Json& facts) {
  if (facts.at("format") != format_version) {
    throw Error(fmt::format("its format is {}, and this version reads {}", facts.at("format").dump(),
                            format_version));
  }
  Finding finding{enumerator<FailureKind>(failure_kind_names, facts.at("kind")),
                  enumerator<Culprit>(culprit_names, facts.at("culprit")), facts.at("detail"),
                  facts.at("origin")};
  Trial& trial = finding.trial;
  for (const auto& [name, value] : facts.at("sizes").items()) trial.sizes.push_back({Name(name), value});
  trial.inputs.seed = Json::parse(facts.at("input_seed").get<std::string>());
  trial.inputs.style = enumerator<InputStyle>(input_style_names, facts.at("input_style"));
  trial.engine = enumerator<Engine>(engine_names, facts.at("reference"));
  if (!facts.at("isa").is_null()) trial.isa = enumerator<Isa>(isa_names, facts.at("isa"));
  trial.limits.hang_seconds = std::clamp(facts.at("hang_seconds").get<double>(), 0.01, 1e6);
  return finding;
}

// Indented, so that Markdown shows it as it stands.
std::string verbatim(const std::string& text) {
  std::string result;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) result += "    " + line + "\n";
  return result;
}

std::string readme_of(const Finding& finding) {
  return fmt::format(
      "# {}\n\n{}\n"
      "In this folder, this shows the failure, and exits with 1 for as long as it lasts:\n\n"
      "    nestsmith replay .\n\n"
      "This prints the transformed kernel:\n\n"
      "    nestsmith show {} --steps {}\n\n"
      "`{}` holds the sizes, how the inputs are drawn and the instruction set.\n",
      finding.group(), verbatim(finding.describe()), kernel_file, steps_file, facts_file);
}

}  // namespace

std::string_view Finding::guilty_step() const {
  if (steps.empty()) return {};
  return std::string_view(steps.back()).substr(0, steps.back().find(' '));
}

std::string Finding::script() const {
  return steps.empty() ? "" : fmt::format("{}\n", fmt::join(steps, "\n"));
}

std::string Finding::signature() const {
  std::string name(name_of(kind));
  if (culprit != Culprit::Step) name += fmt::format("-{}{}", name_of(culprit), steps.empty() ? "" : "-after");
  if (!steps.empty()) name += fmt::format("-{}", guilty_step());
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return name;
}

std::string Finding::describe() const {
  std::string place =
      steps.empty() ? "the untransformed kernel" : fmt::format("step {}, '{}'", steps.size(), steps.back());
  if (culprit != Culprit::Step) {
    const std::string runner = culprit == Culprit::Interpreter ? "the interpreter"
                               : trial.isa ? fmt::format("the native back end ({})", name_of(*trial.isa))
                                           : "the native back end";
    place = fmt::format("{}, {} {}", runner, steps.empty() ? "on" : "first after", place);
  }
  std::string text = fmt::format("{} in {}\n  {}\n", name_of(kind), place, detail);
  std::vector<std::string> sizes;
  for (const Size& size : trial.sizes) sizes.push_back(fmt::format("{} = {}", size.name.text(), size.value));
  if (!sizes.empty()) text += fmt::format("  at {}\n", fmt::join(sizes, ", "));
  return text + fmt::format("  from {}\n", origin);
}

std::string encode(const Finding& finding) {
  Json json = facts_of(finding);
  json["kernel"] = finding.kernel;
  json["steps"] = finding.steps;
  return dump(json, -1);
}

Finding decode_finding(std::string_view line) {
  const Json json = Json::parse(line);
  Finding finding = from_facts(json);
  json.at("kernel").get_to(finding.kernel);
  json.at("steps").get_to(finding.steps);
  return finding;
}

fs::path folder_of(const Finding& finding, const fs::path& parent) {
  const uint64_t content =
      hash_combine(hash_text(finding.kernel + finding.script()), finding.trial.inputs.seed);
  return parent / fmt::format("{}-{:08x}", finding.group(), content >> 32U);
}

bool save_finding(const Finding& finding, const fs::path& folder) {
  const fs::path draft = folder.parent_path() / fmt::format(".{}.{}", folder.filename().string(), getpid());
  std::error_code ignored;
  try {
    fs::create_directories(draft);
    write_file(draft / kernel_file, finding.kernel);
    write_file(draft / steps_file, finding.script());
    write_file(draft / facts_file, dump(facts_of(finding), 2) + "\n");
    write_file(draft / "README.md", readme_of(finding));
    fs::rename(draft, folder);
    return true;
  } catch (const std::runtime_error&) {
    fs::remove_all(draft, ignored);
    if (fs::exists(folder / facts_file, ignored)) return false;
    throw;
  }
}

Finding load_finding(const fs::path& folder) {
  const auto text_of = [&](const char* file) { return Source::read((folder / file).string()).text; };
  const auto unreadable = [&](const std::exception& cause) {
    return Error(fmt::format("{} does not hold a finding: {}", folder.string(), cause.what()));
  };
  try {
    Finding finding = from_facts(Json::parse(text_of(facts_file)));
    finding.kernel = text_of(kernel_file);
    std::istringstream script(text_of(steps_file));
    for (std::string line; std::getline(script, line);) finding.steps.push_back(line);
    return finding;
  } catch (const Json::exception& error) {
    throw unreadable(error);
  } catch (const Error& error) {
    throw unreadable(error);
  }
}

}  // namespace nestsmith::fuzz
