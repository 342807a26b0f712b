#pragma once

#include <cstdint>

namespace nestsmith {

constexpr int64_t axpy_cells = 2048;  // both arrays fit in the first-level cache

// y += a * x, as the C++ compiler builds it with -O3 -march=native -ffp-contract=off.
void compiled_axpy(float a, const float* __restrict x, float* __restrict y);

}  // namespace nestsmith
