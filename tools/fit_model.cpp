// Fits the constants of cost::Processor to measurements, so that the model ranks the states of a kernel well,
// and writes them into its header. It measures no kernel that is held out.

#include <fmt/core.h>
#include <nestsmith/env/cost/costs.h>
#include <nestsmith/env/cost/model/model.h>
#include <nestsmith/env/datasets.h>
#include <nestsmith/ir/write_file.h>

#include <bit>
#include <cmath>
#include <future>
#include <numeric>
#include <regex>

#include "../bench/cost_states.h"

namespace nestsmith {
namespace {

using Constants = std::array<double, sizeof(cost::Processor) / sizeof(double)>;

constexpr size_t states_of_a_kernel = 24;
// In logarithms of time: differences below this are near ties, and count in proportion.
constexpr double near_tie = 0.04;
// The cycles must stay in proportion to the time too, and constants that few states test must stay put.
constexpr double weight_of_scale = 0.1;
constexpr double weight_of_change = 0.0004;

struct MeasuredState {
  Kernel kernel;  // what the code points into
  native::AllocatedProgram code;
  cost::Flow flow;
  double log_seconds;
};
using MeasuredStates = std::vector<MeasuredState>;

MeasuredStates measured_states(const Kernel& kernel, Moves moves) {
  const Costs costs(kernel);
  MeasuredStates states;
  for (const Kernel& state : random_states(kernel, moves, states_of_a_kernel)) {
    native::AllocatedProgram code = native::lower_and_allocate(state, {.isa = Isa::Avx2});
    cost::Flow flow = cost::flow_of(state, code.program);
    states.push_back({state, std::move(code), std::move(flow), std::log(costs.of(Cost::Runtime, state))});
  }
  return states;
}

std::vector<MeasuredStates> training_set() {
  std::vector<MeasuredStates> all;
  for (const BuiltinKernel& builtin : builtin_kernels()) {
    if (!tuned_the_model(builtin)) continue;
    for (const Moves moves : {Moves::Passes, Moves::LoopSteps, Moves::Schedule}) {
      all.push_back(measured_states(builtin.kernel(), moves));
      if (const auto large = past_second_level_cache(builtin)) all.push_back(measured_states(*large, moves));
    }
  }
  for (const std::string& uri : dataset_named("tasks-v0").benchmark_uris()) {
    for (const Moves moves : {Moves::Passes, Moves::Schedule})
      all.push_back(measured_states(find_benchmark(uri).kernel(), moves));
  }
  std::erase_if(all, [](const MeasuredStates& states) { return states.size() < 8; });
  return all;
}

// Ranks that move smoothly with the values, about a mean of 0.
std::vector<double> soft_ranks(std::span<const double> values) {
  std::vector<double> ranks(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    for (const double other : values) ranks[i] += std::clamp((values[i] - other) / near_tie, -1.0, 1.0);
  }
  return ranks;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double loss_on(const MeasuredStates& states, const cost::Processor& processor) {
  std::vector<double> modelled;
  std::vector<double> measured;
  for (const MeasuredState& state : states) {
    modelled.push_back(std::log(cycles_of(state.code, state.flow, processor)));
    measured.push_back(state.log_seconds);
  }
  const auto count = static_cast<double>(states.size());
  const double offset =
      (std::reduce(modelled.begin(), modelled.end()) - std::reduce(measured.begin(), measured.end())) / count;
  double error = 0;
  for (size_t i = 0; i < states.size(); ++i) error += std::abs(modelled[i] - measured[i] - offset) / count;
  const std::vector<double> x = soft_ranks(modelled);
  const std::vector<double> y = soft_ranks(measured);
  return 1 - dot(x, y) / std::sqrt(dot(x, x) * dot(y, y) + 1e-9) + weight_of_scale * error;
}

double mean_loss(std::span<const MeasuredStates> kernels, const Constants& constants) {
  double loss = 0;
  for (const MeasuredStates& states : kernels)
    loss += loss_on(states, std::bit_cast<cost::Processor>(constants));
  loss /= static_cast<double>(kernels.size());
  const auto first = std::bit_cast<Constants>(cost::Processor());
  for (size_t k = 0; k < first.size(); ++k)
    loss += weight_of_change * std::pow(std::log(constants[k] / first[k]), 2);
  return loss;
}

// One constant at a time, up or down by ever smaller factors.
Constants fitted_constants(std::span<const MeasuredStates> kernels) {
  auto best = std::bit_cast<Constants>(cost::Processor());
  double least = mean_loss(kernels, best);
  for (const double factor : {1.5, 1.3, 1.3, 1.15, 1.15}) {
    fmt::print("loss {:.4f}\n", least);
    for (size_t k = 0; k < best.size(); ++k) {
      std::array tried = {best, best};
      tried[0][k] *= factor;
      tried[1][k] /= factor;
      std::future<double> raised = std::async(std::launch::async, mean_loss, kernels, tried[0]);
      const double lowered = mean_loss(kernels, tried[1]);
      const std::array losses = {raised.get(), lowered};
      const size_t better = losses[0] < losses[1] ? 0 : 1;
      if (losses[better] < least) std::tie(best, least) = std::pair(tried[better], losses[better]);
    }
  }
  fmt::print("loss {:.4f}\n", least);
  return best;
}

// The constants are the struct's numbers, in order.
std::string with_constants(const std::string& header, const Constants& constants) {
  const std::regex number(R"(((?:= \{?|, ))[0-9.]+(?=[;,}]))");
  auto from = header.begin() + static_cast<ptrdiff_t>(header.find("struct Processor"));
  std::string result(header.begin(), from);
  for (const double constant : constants) {
    std::smatch match;
    if (!std::regex_search(from, header.end(), match, number))
      throw Error("the header has too few constants");
    result += fmt::format("{}{}{:g}", match.prefix().str(), match[1].str(),
                          std::stod(fmt::format("{:.2g}", constant)));
    from = match[0].second;
  }
  return result.append(from, header.end());
}

}  // namespace
}  // namespace nestsmith

int main(int count, char** arguments) try {
  using namespace nestsmith;
  if (count != 2) throw Error("usage: fit_model env/cost/model/processor.h");
  const Source header = Source::read(arguments[1]);
  write_file(header.name, with_constants(header.text, fitted_constants(training_set())));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
