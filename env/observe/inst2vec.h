#pragma once
// The three Inst2vec observations. `make embeddings` trains the table.

#include <nestsmith/env/observe/value.h>
#include <nestsmith/ir/kernel.h>

namespace nestsmith {

inline constexpr int64_t embedding_width = 32;
// Stands for every statement that the vocabulary lacks.
inline constexpr std::string_view unknown_statement = "!UNK";

struct Embedding {
  std::string_view statement;
  std::array<int8_t, embedding_width> cells;  // of a unit vector, times embedding_scale
};
inline constexpr float embedding_scale = 127;

// In order of text.
std::span<const Embedding> embeddings();

// Each instruction of the program graph, with placeholders for its names and numbers.
Texts normalised_statements(const Kernel& kernel);
NdArray<int64_t> embedding_indices(const Texts& statements);
NdArray<float> embed(const Texts& statements);

}  // namespace nestsmith
