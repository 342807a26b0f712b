#include "compiled_axpy.h"

namespace nestsmith {

void compiled_axpy(float a, const float* __restrict x, float* __restrict y) {
  for (int64_t i = 0; i < axpy_cells; ++i) y[i] += a * x[i];
}

}  // namespace nestsmith
