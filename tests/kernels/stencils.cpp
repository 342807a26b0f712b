#include "plain.h"

namespace nestsmith::plain {
namespace {

template <class T>
bool on_edge(Array<T> grid, int64_t i, int64_t j) {
  return i == 0 || j == 0 || i == grid.dim(0) - 1 || j == grid.dim(1) - 1;
}

template <class T>
T four_neighbours(Array<T> grid, int64_t i, int64_t j) {
  return grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1);
}

void box_sum(F32 a, F32 b) {
  tabulate(b,
           [&](int64_t y, int64_t x) { return sum(9, [&](int64_t n) { return a(y + n / 3, x + n % 3); }); });
}

void jacobi1d(int64_t steps, F32 a) {
  for (int64_t t = 0; t < steps; ++t) {
    const std::vector old(a.cells().begin(), a.cells().end());
    for (int64_t i = 1; i < a.dim(0) - 1; ++i) a(i) = (old[i - 1] + 2 * old[i] + old[i + 1]) / 4;
  }
}

void jacobi2d(int64_t steps, F32 a) {
  for (int64_t t = 0; t < steps; ++t) {
    Tensor old = snapshot(a, Type::F32);
    tabulate(a, [&](int64_t i, int64_t j) {
      return on_edge(a, i, j) ? a(i, j) : four_neighbours(F32(old), i, j) / 4;
    });
  }
}

void seidel2d(int64_t steps, F64 f, F64 u) {
  for (int64_t t = 0; t < steps; ++t) {
    tabulate(u, [&](int64_t i, int64_t j) {
      return on_edge(u, i, j) ? u(i, j) : (four_neighbours(u, i, j) - f(i, j)) / 4;
    });
  }
}

void heat3d(int64_t steps, int64_t depth, int64_t height, int64_t width, F32 u) {
  std::span from = u.cells().first(depth * height * width);
  std::span to = u.cells().last(depth * height * width);
  for (int64_t t = 0; t < steps; ++t, std::swap(from, to)) {
    for (int64_t z = 1; z < depth - 1; ++z) {
      for (int64_t y = 1; y < height - 1; ++y) {
        for (int64_t x = 1; x < width - 1; ++x) {
          const int64_t at = (z * height + y) * width + x;
          to[at] = from[at];
          for (const int64_t stride : {int64_t{1}, width, height * width}) {
            to[at] += (from[at - stride] - 2 * from[at] + from[at + stride]) / 8;
          }
        }
      }
    }
  }
}

void wave2d(int64_t steps, int64_t height, int64_t width, F32 p, F32 vx, F32 vy) {
  for (int64_t t = 0; t < steps; ++t) {
    tabulate(vx, [&](int64_t i, int64_t j) {
      return vx(i, j) - (j % width == 0 ? 0 : (p(i, j) - p(i, j - 1)) / 2);
    });
    tabulate(vy, [&](int64_t i, int64_t j) {
      return vy(i, j) - (i % height == 0 ? 0 : (p(i, j) - p(i - 1, j)) / 2);
    });
    tabulate(p, [&](int64_t i, int64_t j) {
      return p(i, j) - (vx(i, j + 1) - vx(i, j) + vy(i + 1, j) - vy(i, j)) / 2;
    });
  }
}

void life(int64_t steps, int64_t height, int64_t width, U8 board) {
  for (int64_t t = 0; t < steps; ++t) {
    Tensor old = snapshot(board, Type::U8);
    const auto alive = [&](int64_t y, int64_t x) {
      return U8(old)((y + height) % height, (x + width) % width) % 2;
    };
    tabulate(board, [&](int64_t y, int64_t x) {
      const int block = sum(9, [&](int64_t n) { return alive(y + n / 3 - 1, x + n % 3 - 1); });
      return block == 3 || (block == 4 && alive(y, x) == 1);
    });
  }
}

}  // namespace

Versions stencils() {
  return {{"box_sum", box_sum}, {"heat3d", heat3d},     {"jacobi1d", jacobi1d}, {"jacobi2d", jacobi2d},
          {"life", life},       {"seidel2d", seidel2d}, {"wave2d", wave2d}};
}

}  // namespace nestsmith::plain
