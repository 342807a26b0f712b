#include <nestsmith/env/observe/inst2vec.h>
#include <nestsmith/env/observe/program_graph.h>

#include <algorithm>

namespace nestsmith {
namespace {

constexpr auto embedding_table = std::to_array<Embedding>({
#include "inst2vec_embeddings.inc"
});
static_assert(embedding_table[0].statement == unknown_statement);

}  // namespace

std::span<const Embedding> embeddings() { return embedding_table; }

Texts normalised_statements(const Kernel& kernel) {
  Texts statements;
  ProgramGraph graph = program_graph(kernel);
  for (ProgramGraph::Node& node : graph.nodes) {
    if (!node.normalised.empty()) statements.push_back(std::move(node.normalised));
  }
  return statements;
}

NdArray<int64_t> embedding_indices(const Texts& statements) {
  NdArray<int64_t> indices{{std::ssize(statements)}, {}};
  for (const std::string_view statement : statements) {
    const auto found = std::ranges::equal_range(embedding_table, statement, {}, &Embedding::statement);
    indices.cells.push_back(found.empty() ? 0 : found.begin() - embedding_table.begin());
  }
  return indices;
}

NdArray<float> embed(const Texts& statements) {
  NdArray<float> vectors{{std::ssize(statements), embedding_width}, {}};
  for (const int64_t index : embedding_indices(statements).cells) {
    for (const int8_t cell : embedding_table[index].cells)
      vectors.cells.push_back(static_cast<float>(cell) / embedding_scale);
  }
  return vectors;
}

}  // namespace nestsmith
