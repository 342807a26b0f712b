// Scans and dynamic programming.

#include <algorithm>
#include <numeric>

#include "plain.h"

namespace nestsmith::plain {
namespace {

// Unsigned, so that sums wrap.
void prefix_sum(Array<uint32_t> x, Array<uint32_t> sums) {
  std::partial_sum(x.cells().begin(), x.cells().end(), sums.cells().begin());
}

void iir(int64_t n, F32 x) {
  for (const int64_t c : x.along(1)) {
    for (int64_t i = 1; i < n; ++i) x(i, c) = (3 * x(i - 1, c) + x(i, c)) / 4;
    for (int64_t i = n - 2; i >= 0; --i) x(i, c) = (3 * x(i + 1, c) + x(i, c)) / 4;
  }
}

void crc32(U8 message, Array<uint32_t> crc) {
  for (const int64_t m : crc.along(0)) {
    uint32_t rest = 0xffffffff;
    for (const uint32_t byte : message.row(m)) {
      for (uint32_t bit = 0; bit < 8; ++bit)
        rest = (rest ^ (byte >> bit)) % 2 == 1 ? rest / 2 ^ 0xedb88320 : rest / 2;
    }
    crc(m) = ~rest;
  }
}

void edit_distance(U8 a, U8 b, I32 d) {
  tabulate(d, [&](int64_t i, int64_t j) -> int64_t {
    if (i == 0 || j == 0) return i + j;
    if (a(i - 1) % 4 == b(j - 1) % 4) return d(i - 1, j - 1);
    return 1 + std::min({d(i - 1, j - 1), d(i - 1, j), d(i, j - 1)});
  });
}

// Bellman and Ford's method: each round allows one more edge.
void floyd_warshall(int64_t n, U16 length, I32 d) {
  tabulate(d, [&](int64_t i, int64_t j) { return i == j ? 0 : length(i, j); });
  for (int64_t round = 0; round < n; ++round) {
    tabulate(d, [&](int64_t i, int64_t j) {
      int32_t shortest = d(i, j);
      for (int64_t k = 0; k < n; ++k) shortest = std::min(shortest, d(i, k) + length(k, j));
      return shortest;
    });
  }
}

// Tries every set of items.
void knapsack(int64_t n, U8 weight, U8 value, I32 best) {
  for (int64_t set = 0; set < int64_t{1} << n; ++set) {
    const int64_t load = sum(n, [&](int64_t i) { return (set >> i & 1) * (1 + weight(i) % 16); });
    const int64_t worth = sum(n, [&](int64_t i) { return (set >> i & 1) * value(i); });
    for (int64_t c = load; c < best.dim(0); ++c) best(c) = std::max<int32_t>(best(c), worth);
  }
}

void viterbi(F32 transition, F32 emission, F32 score) {
  tabulate(score, [&](int64_t t, int64_t s) {
    if (t == 0) return emission(t, s);
    float best = std::numeric_limits<float>::lowest();
    for (const int64_t p : score.along(1)) best = std::max(best, score(t - 1, p) + transition(p, s));
    return best + emission(t, s);
  });
}

}  // namespace

Versions recurrences() {
  return {{"crc32", crc32},    {"edit_distance", edit_distance}, {"floyd_warshall", floyd_warshall},
          {"iir", iir},        {"knapsack", knapsack},           {"prefix_sum", prefix_sum},
          {"viterbi", viterbi}};
}

}  // namespace nestsmith::plain
