// Where a kernel's result is unique, these reach it by another algorithm.

#include <cmath>

#include "plain.h"

namespace nestsmith::plain {
namespace {

double diagonal_shift(int64_t n, int64_t i, int64_t j) { return i == j ? 8.0 * n : 0.0; }

// Row by row, where the kernel goes column by column.
void cholesky(int64_t n, F64 a, F64 l) {
  tabulate(l, [&](int64_t i, int64_t j) {
    if (j > i) return 0.0;
    const double rest =
        a(i, j) + diagonal_shift(n, i, j) - sum(j, [&](int64_t k) { return l(i, k) * l(j, k); });
    return i == j ? std::sqrt(rest) : rest / l(j, j);
  });
}

// Doolittle's method.
void lu(int64_t n, F64 a) {
  tabulate(a, [&](int64_t i, int64_t j) {
    const double known = sum(std::min(i, j), [&](int64_t k) { return a(i, k) * a(k, j); });
    return (a(i, j) + diagonal_shift(n, i, j) - known) / (j < i ? a(j, j) : 1.0);
  });
}

void triangular_solve(int64_t n, F64 l, F64 b) {
  tabulate(b, [&](int64_t i, int64_t r) {
    return (b(i, r) - sum(i, [&](int64_t k) { return l(i, k) * b(k, r); })) /
           (l(i, i) + diagonal_shift(n, i, i));
  });
}

// Each row is finished before the next is touched.
void gram_schmidt(F64 q, F64 r) {
  for (const int64_t i : q.along(0)) {
    const auto overlap = [&](int64_t k) {
      return sum(q.dim(1), [&](int64_t j) { return q(k, j) * q(i, j); });
    };
    for (int64_t k = 0; k < i; ++k) {
      r(k, i) = overlap(k);
      for (const int64_t j : q.along(1)) q(i, j) -= r(k, i) * q(k, j);
    }
    r(i, i) = std::sqrt(overlap(i));
    for (double& cell : q.row(i)) cell /= r(i, i);
  }
}

// Eliminates from the last row up.
void tridiagonal(int64_t n, F64 conductance, F64 u) {
  for (const int64_t p : u.along(1)) {
    const auto r = [&](int64_t i) { return std::abs(conductance(i, p)); };
    std::vector<double> diagonal(n, 1 + 2 * r(n - 1));
    for (int64_t i = n - 2; i >= 0; --i) {
      diagonal[i] = 1 + 2 * r(i) - r(i) * r(i + 1) / diagonal[i + 1];
      u(i, p) += r(i) * u(i + 1, p) / diagonal[i + 1];
    }
    for (int64_t i = 0; i < n; ++i) u(i, p) = (u(i, p) + (i > 0 ? r(i) * u(i - 1, p) : 0)) / diagonal[i];
  }
}

}  // namespace

Versions solvers() {
  return {{"cholesky", cholesky},
          {"gram_schmidt", gram_schmidt},
          {"lu", lu},
          {"triangular_solve", triangular_solve},
          {"tridiagonal", tridiagonal}};
}

}  // namespace nestsmith::plain
