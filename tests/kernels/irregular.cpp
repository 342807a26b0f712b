// Sparse kernels, and those that compare all pairs.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plain.h"

namespace nestsmith::plain {
namespace {

void histogram(U8 x, I32 count) {
  for (const uint8_t byte : x.cells()) ++count(byte * count.dim(0) / 256);
}

void spmv(I32 length, I32 column, F32 value, F32 x, F32 y) {
  for (const int64_t i : y.along(0))
    y(i) = sum(length(i), [&](int64_t k) { return value(i, k) * x(column(i, k)); });
}

void spmm(I32 row, I32 column, F32 value, F32 b, F32 c) {
  tabulate(c, [&](int64_t i, int64_t j) {
    return c(i, j) + sum(row.dim(0), [&](int64_t e) { return row(e) == i ? value(e) * b(column(e), j) : 0; });
  });
}

void nbody(int64_t n, F32 position, F32 pull) {
  tabulate(pull, [&](int64_t axis, int64_t i) {
    return sum(n, [&](int64_t j) {
      const double square = sum(3, [&](int64_t a) { return std::pow(position(a, j) - position(a, i), 2); });
      return (position(axis, j) - position(axis, i)) * std::pow(square + 0.01, -1.5);
    });
  });
}

void nearest_centre(F32 point, F32 centre, I32 nearest) {
  for (const int64_t i : point.along(0)) {
    const auto distance = [&](int64_t k) {
      return sum(point.dim(1),
                 [&](int64_t d) { return (point(i, d) - centre(k, d)) * (point(i, d) - centre(k, d)); });
    };
    nearest(i) = std::ranges::min(centre.along(0), {}, distance);
  }
}

void gcd_table(U16 x, U16 y, I32 table) {
  tabulate(table, [&](int64_t i, int64_t j) { return std::gcd(x(i), y(j)); });
}

}  // namespace

Versions irregular() {
  return {{"gcd_table", gcd_table},           {"histogram", histogram}, {"nbody", nbody},
          {"nearest_centre", nearest_centre}, {"spmm", spmm},           {"spmv", spmv}};
}

}  // namespace nestsmith::plain
