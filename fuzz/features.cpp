#include <fmt/format.h>
#include <nestsmith/fuzz/features.h>
#include <nestsmith/ir/error.h>

#include <algorithm>
#include <array>
#include <vector>

namespace nestsmith {
namespace {

constexpr Features needing(Feature feature) { return Features::none().with(feature); }

constexpr auto feature_table = std::to_array<FeatureInfo>({
    {Feature::Sizes, "sizes", "Symbolic sizes, some with assumptions."},
    {Feature::Starts, "starts", "Loops that start at a number other than 0."},
    {Feature::Triangles, "triangles", "Bounds that depend on outer loops: triangles and bands."},
    {Feature::DataBounds, "data-bounds", "Loop bounds that are loaded."},
    {Feature::Stencils, "stencils", "Subscripts at a constant offset from the loop variable."},
    {Feature::Strides, "strides", "Strides, reversals and sums of loop variables in subscripts."},
    {Feature::DivMod, "div-mod", "Division and modulo of loop variables, also nested."},
    {Feature::Clamps, "clamps", "min and max of loop variables."},
    {Feature::Gathers, "gathers", "Subscripts that are loaded: gathers and scatters."},
    {Feature::InPlace, "in-place", "Stores that read their own array: updates and recurrences."},
    {Feature::Reductions, "reductions", "Compound stores of every operator."},
    {Feature::Guards, "guards", "if and else."},
    {Feature::Selects, "selects", "The operator ?:."},
    {Feature::Lets, "lets", "Named values and subscripts."},
    {Feature::Temporaries, "temporaries", "Scalar and array tmps at any depth."},
    {Feature::Functions, "functions", "Helper functions."},
    {Feature::Recursion, "recursion", "Functions that call themselves or each other.",
     needing(Feature::Functions).with(Feature::Selects)},
    {Feature::MixedTypes, "mixed-types", "Arrays of several types in one kernel."},
    {Feature::LibraryMath, "library-math", "exp, log, pow, sin, cos and tanh."},
    {Feature::EdgeValues, "edge-values", "-0.0, infinities, NaN and integer extremes, literal or computed."},
    {Feature::Relaxed, "relaxed", "Kernels whose float reductions may be reordered."},
    {Feature::Marks, "marks", "Loops that are marked vector or parallel from the start."},
    {Feature::Hints, "hints", "likely, unlikely, movable and iterative, whether or not they fit."},
    {Feature::Stages, "stages", "Stages of the back end switched off."},
    {Feature::Repeats, "repeats", "Values that come again, exactly or nearly."},
    {Feature::Constants, "constants", "Operations, conditions and arguments that are literal."},
    {Feature::PowersOfTwo, "powers-of-two", "Literals that are powers of two, or next to one."},
    {Feature::OperatorFamilies, "operator-families", "Values made of one family of operators."},
    {Feature::FreeNests, "free-nests", "Loops and statements in any arrangement."},
    {Feature::Dependences, "dependences", "Nests with one dependence of a drawn direction."},
    {Feature::AdjacentLoops, "adjacent-loops", "Runs of loops that fuse, or that one access keeps apart."},
    {Feature::Pipelines, "pipelines", "Chains of stencils through tmps.", needing(Feature::Temporaries)},
    {Feature::Scratch, "scratch", "tmps that iterations reuse, and rolling windows.",
     needing(Feature::Temporaries)},
    {Feature::Accumulators, "accumulators", "Reductions, and scans and mixtures that look like them.",
     needing(Feature::Reductions)},
    {Feature::Identities, "identities", "Expressions that an algebraic rule fits, or just fails to fit."},
    {Feature::Reloads, "reloads", "A load that comes again after a store that may change it."},
    {Feature::Invariants, "invariants", "Invariant loads, stores and tests in loops that may be empty."},
    {Feature::Feedback, "feedback", "Tests, bounds and subscripts that read what they control."},
    {Feature::Calls, "calls", "Calls that repeat, recurse, take literals or lie in an arm.",
     needing(Feature::Functions)},
    {Feature::Pressure, "pressure", "More live values than there are registers."},
    {Feature::LongLoops, "long-loops", "Long loops with no dependence, for every operator and type."},
    {Feature::Mutations, "mutations", "Cases that change a built-in or given kernel first."},
});
static_assert(feature_table.size() == static_cast<size_t>(Feature::Mutations) + 1);

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

Feature feature_named(std::string_view name) {
  const auto* entry = std::ranges::find(feature_table, name, &FeatureInfo::name);
  if (entry != feature_table.end()) return entry->feature;
  const std::vector<std::string_view> names = feature_names(Features::all());
  throw Error(fmt::format("there is no feature '{}'{}\nthe features are: {}", name, suggestion(name, names),
                          fmt::join(names, ", ")));
}

}  // namespace

std::span<const FeatureInfo> all_features() { return feature_table; }

const FeatureInfo& info(Feature feature) { return feature_table[static_cast<size_t>(feature)]; }

std::vector<std::string_view> feature_names(Features features) {
  std::vector<std::string_view> names;
  for (const FeatureInfo& entry : feature_table) {
    if (features.has(entry.feature)) names.push_back(entry.name);
  }
  return names;
}

Features parse_features(std::string_view text) {
  text = without_spaces(text);
  if (text == "all") return Features::all();
  if (text == "none") return Features::none();
  const bool subtracts = text.starts_with('-');
  Features features = subtracts ? Features::all() : Features::none();
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    const std::string_view item = without_spaces(text.substr(start, end - start));
    const bool negated = item.starts_with('-');
    const Feature feature = feature_named(item.substr(negated ? 1 : 0));
    if (negated != subtracts) {
      throw Error(
          fmt::format("'{}' mixes features to keep and to leave out; write 'a,b' for only these, or '-a,-b' "
                      "for all but these",
                      text));
    }
    features = subtracts ? features.without(feature) : features.with(feature).with(info(feature).needs);
    start = end + 1;
  }
  return features;
}

std::string to_string(Features features) {
  if (features == Features::all()) return "all";
  if (features == Features::none()) return "none";
  Features others = Features::all();
  bool has_all_needs = true;
  for (const FeatureInfo& entry : feature_table) {
    if (!features.has(entry.feature)) continue;
    others = others.without(entry.feature);
    has_all_needs &= features.has(entry.needs);
  }
  const std::vector<std::string_view> on = feature_names(features);
  const std::vector<std::string_view> off = feature_names(others);
  return has_all_needs && on.size() <= off.size() ? fmt::format("{}", fmt::join(on, ","))
                                                  : fmt::format("-{}", fmt::join(off, ",-"));
}

}  // namespace nestsmith
