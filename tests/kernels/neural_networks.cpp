#include <algorithm>
#include <cmath>
#include <numbers>

#include "plain.h"

namespace nestsmith::plain {
namespace {

template <class Formula>
void tabulate_volume(F32 volume, const Formula& formula) {
  for (const int64_t i : volume.along(0)) {
    for (const int64_t j : volume.along(1)) {
      for (const int64_t k : volume.along(2)) volume(i, j, k) = formula(i, j, k);
    }
  }
}

void add_scale_relu(F32 a, F32 b, F32 y) {
  tabulate(y, [&](int64_t i, int64_t j) { return std::max(1.5F * (a(i, j) + b(i, j)), 0.0F); });
}

void conv1d(F32 signal, F32 taps, F32 filtered) {
  std::ranges::reverse(taps.cells());
  for (const int64_t i : filtered.along(0)) {
    filtered(i) = sum(taps.dim(0), [&](int64_t k) { return taps(k) * signal(i + k); });
  }
}

void conv2d(F32 in, F32 weight, F32 bias, F32 out) {
  tabulate_volume(out, [&](int64_t f, int64_t y, int64_t x) {
    return bias(f) + sum(in.dim(0), [&](int64_t c) {
             return sum(9,
                        [&](int64_t n) { return weight(f, c, n / 3, n % 3) * in(c, y + n / 3, x + n % 3); });
           });
  });
}

void depthwise_conv(int64_t height, int64_t width, F32 in, F32 weight, F32 out) {
  const auto padded = [&](int64_t y, int64_t x, int64_t c) {
    return y < 0 || y >= height || x < 0 || x >= width ? 0 : in(y, x, c);
  };
  tabulate_volume(out, [&](int64_t y, int64_t x, int64_t c) {
    return sum(9,
               [&](int64_t n) { return weight(n / 3, n % 3, c) * padded(y + n / 3 - 1, x + n % 3 - 1, c); });
  });
}

void max_pool(F32 in, F32 out) {
  tabulate_volume(out, [&](int64_t c, int64_t y, int64_t x) {
    float largest = in(c, 2 * y, 2 * x);
    for (int n = 1; n < 9; ++n) largest = std::max(largest, in(c, 2 * y + n / 3, 2 * x + n % 3));
    return largest;
  });
}

void dense(F32 x, F32 w, F32 bias, F32 y) {
  tabulate(y, [&](int64_t i, int64_t j) {
    return std::max(bias(j) + sum(w.dim(0), [&](int64_t k) { return x(i, k) * w(k, j); }), 0.0F);
  });
}

void gelu(F32 x, F32 bias, F32 y) {
  tabulate(y, [&](int64_t i, int64_t j) {
    const double v = x(i, j) + bias(j);
    return v / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * std::pow(v, 3))));
  });
}

void softmax(F32 x, F32 y) {
  tabulate(y, [&](int64_t i, int64_t j) {
    return 1 / sum(x.dim(1), [&](int64_t k) { return std::exp(double{x(i, k)} - x(i, j)); });
  });
}

void layer_norm(F32 x, F32 gain, F32 bias, F32 y) {
  const int64_t n = x.dim(1);
  tabulate(y, [&](int64_t i, int64_t j) {
    const double mean = sum(n, [&](int64_t k) { return double{x(i, k)}; }) / n;
    const double variance = sum(n, [&](int64_t k) { return std::pow(x(i, k) - mean, 2); }) / n;
    return (x(i, j) - mean) / std::sqrt(variance + 1e-5) * gain(j) + bias(j);
  });
}

void attention(int64_t queries, int64_t keys, int64_t depth, F32 q, F32 k, F32 v, F32 out) {
  Tensor scores(Type::F32, {queries, keys});
  Tensor weights = scores;
  tabulate(F32(scores), [&](int64_t i, int64_t j) {
    return sum(depth, [&](int64_t d) { return q(i, d) * k(j, d); }) / std::sqrt(depth);
  });
  softmax(F32(scores), F32(weights));
  tabulate(out, [&](int64_t i, int64_t d) {
    return sum(keys, [&](int64_t j) { return F32(weights)(i, j) * v(j, d); });
  });
}

}  // namespace

Versions neural_networks() {
  return {{"add_scale_relu", add_scale_relu},
          {"attention", attention},
          {"conv1d", conv1d},
          {"conv2d", conv2d},
          {"dense", dense},
          {"depthwise_conv", depthwise_conv},
          {"exp_normalize", softmax},
          {"gelu", gelu},
          {"layer_norm", layer_norm},
          {"max_pool", max_pool},
          {"softmax", softmax}};
}

}  // namespace nestsmith::plain
