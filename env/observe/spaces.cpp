#include <nestsmith/env/benchmark.h>
#include <nestsmith/env/observe/autophase.h>
#include <nestsmith/env/observe/host.h>
#include <nestsmith/env/observe/inst2vec.h>
#include <nestsmith/env/observe/inst_count.h>
#include <nestsmith/env/observe/loop_features.h>
#include <nestsmith/env/observe/program_graph.h>
#include <nestsmith/env/observe/spaces.h>
#include <nestsmith/ir/text/print.h>
#include <sha1.h>

#include <algorithm>

namespace nestsmith {
namespace {

using SpaceList = std::vector<ObservationSpace>;
using ShapeKind = Shape::Kind;
using Dtype = Shape::Dtype;

// Turns a function of the kernel into an observation.
auto of_kernel(auto function) {
  return [function = std::move(function)](const Observed& state) -> Value { return function(state.kernel); };
}

template <class Number>
NdArray<Number> as_row(std::vector<Number> cells) {
  const int64_t length = std::ssize(cells);
  return {{length}, std::move(cells)};
}

void add_text_spaces(SpaceList& spaces) {
  constexpr double sha1_digits = 40;
  constexpr double longest_path = 4096;
  spaces.push_back({"Ir", {ShapeKind::Text}, true, false, std::string(), of_kernel([](const Kernel& kernel) {
                      return to_string(kernel);
                    })});
  spaces.push_back({"IrSha1",
                    {ShapeKind::Text, Dtype::None, {}, sha1_digits, sha1_digits},
                    true,
                    false,
                    std::string(sha1_digits, '0'),
                    of_kernel(ir_sha1)});
  spaces.push_back({"Bitcode", {ShapeKind::Bytes}, true, true, Bytes{}, of_kernel([](const Kernel& kernel) {
                      ScratchFolder folder;
                      return Bytes{Source::read(write_bitcode(kernel, folder)).text};
                    })});
  spaces.push_back({"BitcodeFile",
                    {ShapeKind::Text, Dtype::None, {}, 0, longest_path},
                    false,
                    true,
                    std::string(),
                    [](const Observed& state) { return write_bitcode(state.kernel, state.scratch); }});
}

// Adds the array `id`, and `idDict`, whose keys are the names with `suffix`.
template <class Cell, class Count>
void add_named_numbers(SpaceList& spaces, const std::string& id, std::span<const std::string> names,
                       std::string_view suffix, double high, Count count) {
  constexpr bool whole = std::is_integral_v<Cell>;
  using Number = std::conditional_t<whole, int64_t, double>;
  std::vector<std::string> keys;
  for (const std::string& name : names) keys.push_back(fmt::format("{}{}", name, suffix));
  const auto as_dictionary = [keys](const std::vector<Cell>& cells) {
    Dictionary<Number> dictionary;
    for (size_t i = 0; i < keys.size(); ++i) dictionary.items.emplace_back(keys[i], cells[i]);
    return dictionary;
  };
  const std::vector<Cell> zeros(keys.size());
  spaces.push_back(
      {id,
       {ShapeKind::Array, whole ? Dtype::Int64 : Dtype::Float32, {std::ssize(keys)}, 0, high, keys},
       true,
       false,
       as_row(zeros),
       of_kernel([count](const Kernel& kernel) { return as_row(count(kernel)); })});
  spaces.push_back({id + "Dict",
                    {ShapeKind::Dictionary, whole ? Dtype::Int64 : Dtype::Float64, {}, 0, high, keys},
                    true,
                    false,
                    as_dictionary(zeros),
                    of_kernel([=](const Kernel& kernel) { return as_dictionary(count(kernel)); })});
}

std::vector<float> inst_density(const Kernel& kernel) {
  const std::vector<int64_t> counts = inst_count(kernel);
  const auto total = static_cast<float>(std::max<int64_t>(counts[0], 1));
  std::vector<float> densities;
  for (const int64_t count : std::span(counts).subspan(1))
    densities.push_back(std::min(static_cast<float>(count) / total, 1.0F));
  return densities;
}

void add_feature_spaces(SpaceList& spaces) {
  add_named_numbers<int64_t>(spaces, "InstCount", inst_count_names(), "Count", Shape::unbounded, inst_count);
  add_named_numbers<float>(spaces, "InstCountNorm", std::span(inst_count_names()).subspan(1), "Density", 1,
                           inst_density);
  add_named_numbers<int64_t>(spaces, "Autophase", autophase_names(), "", max_autophase_count,
                             [](const Kernel& kernel) { return Autophase(kernel).counts; });
  const NdArray<float> no_loops = loop_features(Kernel({}));
  const auto columns = loop_feature_names();
  spaces.push_back({"LoopFeatures",
                    {ShapeKind::Array,
                     Dtype::Float32,
                     no_loops.shape,
                     0,
                     max_loop_feature,
                     {columns.begin(), columns.end()}},
                    true,
                    false,
                    no_loops,
                    of_kernel(loop_features)});
}

void add_graph_spaces(SpaceList& spaces) {
  const JsonText no_graph{node_link_json({})};
  const auto graph =
      of_kernel([](const Kernel& kernel) { return JsonText{node_link_json(program_graph(kernel))}; });
  spaces.push_back({"Programl", {ShapeKind::Graph}, true, false, no_graph, graph});
  spaces.push_back({"ProgramlJson", {ShapeKind::Json}, true, false, no_graph, graph});

  const Texts unknown = {std::string(unknown_statement)};
  const auto last_index = static_cast<double>(embeddings().size() - 1);
  spaces.push_back({"Inst2vecPreprocessedText",
                    {ShapeKind::Texts},
                    true,
                    false,
                    Texts{},
                    of_kernel(normalised_statements)});
  spaces.push_back(
      {"Inst2vecEmbeddingIndices",
       {ShapeKind::Array, Dtype::Int64, {Shape::any_length}, 0, last_index},
       true,
       false,
       embedding_indices(unknown),
       of_kernel([](const Kernel& kernel) { return embedding_indices(normalised_statements(kernel)); })});
  spaces.push_back({"Inst2vec",
                    {ShapeKind::Array, Dtype::Float32, {Shape::any_length, embedding_width}, -1, 1},
                    true,
                    false,
                    embed(unknown),
                    of_kernel([](const Kernel& kernel) { return embed(normalised_statements(kernel)); })});
}

// Adds `id` for the current state, and `family` with O0, O3 and Oz for the baselines.
void add_cost_family(SpaceList& spaces, const std::string& id, const std::string& family, Cost cost) {
  const bool whole = cost != Cost::Modelled;
  const auto number = [whole](double value) {
    return whole ? Value(static_cast<int64_t>(value)) : Value(value);
  };
  const Shape shape = {ShapeKind::Scalar, whole ? Dtype::Int64 : Dtype::Float64};
  const bool platform_dependent = cost == Cost::ObjectTextSize;
  spaces.push_back({id, shape, true, platform_dependent, number(0), [=](const Observed& state) {
                      return number(state.benchmark.costs().of(cost, state.kernel, state.cached));
                    }});
  for (const auto& named : {std::pair{"O0", Baseline::O0}, {"O3", Baseline::O3}, {"Oz", Baseline::Oz}}) {
    spaces.push_back(
        {family + named.first, shape, true, platform_dependent, number(0),
         [=](const Observed& state) { return number(state.benchmark.baseline(cost, named.second)); }});
  }
}

// An observation that is 1 if `attempt` gets through, and 0 if the state has no cost.
auto succeeds(auto attempt) {
  return [attempt](const Observed& state) -> Value {
    try {
      attempt(state.benchmark.costs(), state.kernel);
    } catch (const CostError&) {
      return int64_t{0};
    }
    return int64_t{1};
  };
}

void add_machine_spaces(SpaceList& spaces) {
  const Shape seconds = {ShapeKind::Array, Dtype::Float64, {Shape::any_length}};
  const Shape flag = {ShapeKind::Scalar, Dtype::Int64, {}, 0, 1};
  spaces.push_back({"CpuInfo", {ShapeKind::Json}, true, true, JsonText{"{}"}, [](const Observed&) {
                      return JsonText{cpu_info()};
                    }});
  spaces.push_back({"Runtime", seconds, false, true, as_row<double>({}), [](const Observed& state) {
                      return as_row(state.benchmark.costs().runtime_samples(state.kernel,
                                                                            state.runtime_observation_count));
                    }});
  spaces.push_back({"Buildtime", seconds, false, true, as_row<double>({}), [](const Observed& state) {
                      return as_row<double>({state.benchmark.costs().build_seconds(state.kernel)});
                    }});
  spaces.push_back(
      {"IsBuildable", flag, true, true, int64_t{0},
       succeeds([](Costs& costs, const Kernel& kernel) { std::ignore = costs.build_seconds(kernel); })});
  spaces.push_back({"IsRunnable", flag, true, true, int64_t{0},
                    succeeds([](Costs& costs, const Kernel& kernel) { costs.check(kernel); })});
}

}  // namespace

std::span<const ObservationSpace> observation_spaces() {
  static const SpaceList all = [] {
    SpaceList spaces;
    add_text_spaces(spaces);
    add_feature_spaces(spaces);
    add_graph_spaces(spaces);
    add_cost_family(spaces, "IrInstructionCount", "IrInstructionCount", Cost::IrInstructionCount);
    add_cost_family(spaces, "ObjectTextSizeBytes", "ObjectTextSize", Cost::ObjectTextSize);
    add_cost_family(spaces, "ModelledCost", "ModelledCost", Cost::Modelled);
    add_machine_spaces(spaces);
    return spaces;
  }();
  return all;
}

std::string ir_sha1(const Kernel& kernel) {
  const std::string text = to_string(kernel);
  std::array<char, SHA1_DIGEST_STRING_LENGTH> digits{};
  return SHA1Data(reinterpret_cast<const uint8_t*>(text.data()), text.size(), digits.data());
}

}  // namespace nestsmith
