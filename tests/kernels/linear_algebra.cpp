#include <numeric>

#include "plain.h"

namespace nestsmith::plain {
namespace {

template <class A, class B, class C>
void matmul(Array<A> a, Array<B> b, Array<C> c) {
  tabulate(c,
           [&](int64_t i, int64_t j) { return sum(a.dim(1), [&](int64_t k) { return a(i, k) * b(k, j); }); });
}

template <class T>
T inner(std::span<T> x, std::span<T> y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), T{0});
}

void axpy(F32 a, F32 x, F32 y) {
  for (const int64_t i : y.along(0)) y(i) += a() * x(i);
}

void dot(F32 x, F32 y, F32 total) { total() = inner(x.cells(), y.cells()); }

void gemv(F32 a, F32 x, F32 y) {
  for (const int64_t i : y.along(0)) y(i) = inner(a.row(i), x.cells());
}

void least_squares(F64 a, F64 x, F64 b, F64 gradient) {
  for (const int64_t j : x.along(0)) {
    gradient(j) = sum(b.dim(0), [&](int64_t i) { return a(i, j) * (inner(a.row(i), x.cells()) - b(i)); });
  }
}

void gemm(F32 alpha, F32 beta, F32 a, F32 b, F32 c) {
  tabulate(c, [&](int64_t i, int64_t j) { return alpha() * inner(a.row(i), b.row(j)) + beta() * c(i, j); });
}

void batched_matmul(F32 a, F32 b, F32 c) {
  for (const int64_t p : c.along(0)) {
    for (const int64_t i : c.along(1)) {
      for (const int64_t j : c.along(2))
        c(p, i, j) = sum(a.dim(2), [&](int64_t k) { return a(p, i, k) * b(p, k, j); });
    }
  }
}

void matmul_chain(F32 a, F32 b, F32 c, F32 d) {
  Tensor ab(Type::F32, {a.dim(0), b.dim(1)});
  matmul(a, b, F32(ab));
  matmul(F32(ab), c, d);
}

void syrk(F64 a, F64 c) {
  tabulate(c, [&](int64_t i, int64_t j) { return c(i, j) + (j <= i ? inner(a.row(i), a.row(j)) : 0); });
}

void trmm(F64 u, F64 b) {
  Tensor old = snapshot(b, Type::F64);
  tabulate(u, [&](int64_t i, int64_t j) { return j >= i ? u(i, j) : 0; });
  matmul(u, F64(old), b);
}

void transpose(F32 a, F32 b) {
  tabulate(b, [&](int64_t i, int64_t j) { return a(j, i); });
}

void mttkrp(F32 x, F32 b, F32 c, F32 a) {
  tabulate(a, [&](int64_t i, int64_t r) {
    return sum(b.dim(0), [&](int64_t j) {
      return b(j, r) * sum(c.dim(0), [&](int64_t k) { return x(i, j, k) * c(k, r); });
    });
  });
}

void covariance(int64_t n, F64 x, F64 c) {
  const auto total = [&](int64_t d) { return sum(n, [&](int64_t s) { return x(s, d); }); };
  tabulate(c, [&](int64_t i, int64_t j) {
    return (sum(n, [&](int64_t s) { return x(s, i) * x(s, j); }) - total(i) * total(j) / n) / (n - 1);
  });
}

}  // namespace

Versions linear_algebra() {
  return {{"axpy", axpy},
          {"batched_matmul", batched_matmul},
          {"covariance", covariance},
          {"dot", dot},
          {"gemm", gemm},
          {"gemv", gemv},
          {"least_squares", least_squares},
          {"matmul", matmul<float, float, float>},
          {"matmul16", matmul<float, float, float>},
          {"matmul_chain", matmul_chain},
          {"matmul_f64", matmul<double, double, double>},
          {"matmul_i8", matmul<uint8_t, int8_t, int32_t>},
          {"mttkrp", mttkrp},
          {"syrk", syrk},
          {"transpose", transpose},
          {"trmm", trmm}};
}

}  // namespace nestsmith::plain
