// Each pixel is computed directly, where the kernels go through stages.

#include <algorithm>

#include "plain.h"

namespace nestsmith::plain {
namespace {

// The window whose corner is (y, x), weighted by the outer product of two vectors.
int filter(U8 image, int64_t y, int64_t x, const std::vector<int>& down, const std::vector<int>& across) {
  return sum(std::ssize(down), [&](int64_t dy) {
    return sum(std::ssize(across), [&](int64_t dx) { return down[dy] * across[dx] * image(y + dy, x + dx); });
  });
}

void blur(int64_t height, int64_t width, U8 image, U8 blurred) {
  const auto clamped = [&](int64_t y, int64_t x) {
    return image(std::clamp<int64_t>(y, 0, height - 1), std::clamp<int64_t>(x, 0, width - 1));
  };
  tabulate(blurred, [&](int64_t y, int64_t x) {
    return sum(9, [&](int64_t n) { return clamped(y + n / 3 - 1, x + n % 3 - 1); }) / 9;
  });
}

void sobel(U8 image, U8 edges) {
  tabulate(edges, [&](int64_t y, int64_t x) {
    const int gx = filter(image, y, x, {1, 2, 1}, {-1, 0, 1});
    const int gy = filter(image, y, x, {-1, 0, 1}, {1, 2, 1});
    return std::min((std::abs(gx) + std::abs(gy)) / 4, 255);
  });
}

void grayscale(U8 rgb, U8 gray) {
  tabulate(gray, [&](int64_t y, int64_t x) {
    return (77 * rgb(y, x, 0) + 150 * rgb(y, x, 1) + 29 * rgb(y, x, 2) + 128) / 256;
  });
}

void unsharp(U8 image, U8 sharp) {
  const std::vector gaussian = {1, 4, 6, 4, 1};
  tabulate(sharp, [&](int64_t y, int64_t x) {
    return std::clamp(2 * image(y + 2, x + 2) - filter(image, y, x, gaussian, gaussian) / 256, 0, 255);
  });
}

void pyramid(U8 image, U8 half, Array<int16_t> detail) {
  tabulate(half, [&](int64_t y, int64_t x) { return (filter(image, 2 * y, 2 * x, {1, 1}, {1, 1}) + 2) / 4; });
  tabulate(detail, [&](int64_t y, int64_t x) { return image(y, x) - half(y / 2, x / 2); });
}

void median(U8 image, U8 filtered) {
  tabulate(filtered, [&](int64_t y, int64_t x) {
    std::array<uint8_t, 9> window{};
    for (int n = 0; n < 9; ++n) window[n] = image(y + n / 3, x + n % 3);
    std::ranges::sort(window);
    return window[4];
  });
}

void equalize(U8 image, U8 even) {
  tabulate(even, [&](int64_t y, int64_t x) {
    const auto rank =
        std::ranges::count_if(image.cells(), [&](uint8_t other) { return other <= image(y, x); });
    return 255 * rank / std::ssize(image.cells());
  });
}

void integral_image(U8 image, I32 table) {
  tabulate(table, [&](int64_t y, int64_t x) {
    return filter(image, 0, 0, std::vector(y + 1, 1), std::vector(x + 1, 1));
  });
}

}  // namespace

Versions images() {
  return {{"blur", blur},           {"equalize", equalize},
          {"grayscale", grayscale}, {"integral_image", integral_image},
          {"median", median},       {"pyramid", pyramid},
          {"sobel", sobel},         {"unsharp", unsharp}};
}

}  // namespace nestsmith::plain
