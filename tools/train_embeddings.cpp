// Trains the Inst2vec table and writes it as C++: skip-gram with negative sampling, where an instruction's
// context is the instructions next to it in control flow or data flow. It sees no kernel of the test split.

#include <fmt/format.h>
#include <nestsmith/env/datasets.h>
#include <nestsmith/env/observe/inst2vec.h>
#include <nestsmith/env/observe/program_graph.h>
#include <nestsmith/fuzz/sampler.h>
#include <nestsmith/ir/random.h>
#include <nestsmith/ir/write_file.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace nestsmith {
namespace {

constexpr uint64_t training_seed = 1;
constexpr size_t generated_kernels = 4000;
constexpr uint64_t schedules_per_kernel = 8;
// Rarer statements train the entry for unknown ones.
constexpr int64_t least_occurrences = 10;
constexpr int training_steps = 3000000;
constexpr int negative_samples = 5;
constexpr float first_rate = 0.03F;

struct Corpus {
  std::map<std::string, int64_t> occurrences;
  std::map<std::pair<std::string, std::string>, int64_t> neighbours;

  void add(const Kernel& kernel) {
    const ProgramGraph graph = program_graph(kernel);
    const auto statement = [&](int node) -> const std::string& { return graph.nodes[node].normalised; };
    std::vector<int> producer(graph.nodes.size());
    for (const ProgramGraph::Edge& edge : graph.edges) {
      const bool defines = statement(edge.target).empty();
      if (defines) producer[edge.target] = edge.source;
      const int source = statement(edge.source).empty() ? producer[edge.source] : edge.source;
      if (defines || source == 0) continue;
      ++neighbours[{statement(source), statement(edge.target)}];
      ++neighbours[{statement(edge.target), statement(source)}];
    }
    for (const std::string& each : normalised_statements(kernel)) ++occurrences[each];
  }
};

Corpus gather_corpus() {
  Corpus corpus;
  for (const std::string_view name : {"train-v0", "tasks-train-v0"}) {
    for (const std::string& uri : dataset_named(name).benchmark_uris()) {
      const Benchmark benchmark = find_benchmark(uri);
      corpus.add(benchmark.kernel());
      corpus.add(benchmark.baseline_kernel(Baseline::O3));
      for (uint64_t seed = 0; seed < schedules_per_kernel; ++seed)
        corpus.add(randomize(benchmark.kernel(), seed).kernel());
    }
  }
  for (const std::string& uri : dataset_named("nests-v0").benchmark_uris(generated_kernels))
    corpus.add(find_benchmark(uri).kernel());
  return corpus;
}

using Vector = std::array<float, embedding_width>;
using Pairs = std::vector<std::pair<size_t, size_t>>;

float dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

// Each pair as often as the root of its count, so that loads and index sums do not drown the rest.
Pairs training_pairs(const Corpus& corpus, const Texts& vocabulary) {
  const auto index_of = [&](const std::string& statement) -> size_t {
    const auto found = std::ranges::equal_range(vocabulary, statement);
    return found.empty() ? 0 : found.begin() - vocabulary.begin();
  };
  Pairs pairs;
  for (const auto& [pair, count] : corpus.neighbours) {
    pairs.insert(pairs.end(), std::lround(std::sqrt(count)), {index_of(pair.first), index_of(pair.second)});
  }
  return pairs;
}

std::vector<Vector> train(const Pairs& pairs, size_t words) {
  Random random(training_seed);
  std::vector<Vector> vectors(words);
  std::vector<Vector> contexts(words);
  for (Vector& vector : vectors) {
    for (float& cell : vector)
      cell = static_cast<float>(random.between(-500, 500)) / (1000 * embedding_width);
  }
  for (int step = 0; step < training_steps; ++step) {
    const float rate = first_rate * (1 - static_cast<float>(step) / training_steps);
    const auto [word, neighbour] = random.pick(pairs);
    Vector& vector = vectors[word];
    for (int sample = 0; sample <= negative_samples; ++sample) {
      Vector& context = contexts[sample == 0 ? neighbour : random.pick(pairs).second];
      const float push = rate * ((sample == 0 ? 1.0F : 0.0F) - 1 / (1 + std::exp(-dot(vector, context))));
      for (size_t i = 0; i < vector.size(); ++i) {
        const float before = context[i];
        context[i] += push * vector[i];
        vector[i] += push * before;
      }
    }
  }
  return vectors;
}

std::string trained_table() {
  const Corpus corpus = gather_corpus();
  Texts vocabulary = {std::string(unknown_statement)};
  for (const auto& [statement, count] : corpus.occurrences) {
    if (count >= least_occurrences) vocabulary.push_back(statement);
  }
  const std::vector<Vector> vectors = train(training_pairs(corpus, vocabulary), vocabulary.size());

  std::string table = "// Written by `make embeddings`.\n";
  for (size_t word = 0; word < vocabulary.size(); ++word) {
    const float scale = embedding_scale / std::sqrt(dot(vectors[word], vectors[word]));
    std::vector<int64_t> cells;
    for (const float cell : vectors[word]) cells.push_back(std::lround(cell * scale));
    table += fmt::format("{{\"{}\", {{{}}}}},\n", vocabulary[word], fmt::join(cells, ","));
  }
  return table;
}

}  // namespace
}  // namespace nestsmith

int main(int count, char** words) try {
  if (count != 2) throw nestsmith::Error("usage: train_embeddings FILE");
  nestsmith::write_file(words[1], nestsmith::trained_table());
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 2;
}
