// One solution to exercise 09.
#include <cstddef>

#include "timer.cuh"

namespace exercise {

// The kernel treats the output as one flat array, and each thread writes four consecutive floats.
// Then no sector is split between warps and no thread is idle, for any shape. The four floats may
// be in different rows.
__global__ void flip(const float* __restrict__ in, float* __restrict__ out, std::size_t count,
                     std::size_t cols) {
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  std::size_t col = first % cols;  // One division is enough for all four floats.
  float held[4] = {};
  for (unsigned k = 0; k < 4; ++k) {
    const std::size_t row_start = first + k - col;
    if (first + k < count) held[k] = in[row_start + cols - 1 - col];
    if (++col == cols) col = 0;
  }
  if (first + 4 <= count) {
    *reinterpret_cast<float4*>(out + first) = make_float4(held[0], held[1], held[2], held[3]);
  } else {
    for (unsigned k = 0; k < 4; ++k) {
      if (first + k < count) out[first + k] = held[k];
    }
  }
}

// out[row][col] = in[row][cols - 1 - col], for row-major matrices allocated by cudaMalloc.
void mirror(const float* in, float* out, std::size_t rows, std::size_t cols) {
  flip<<<stopwatch::blocks_for(rows * cols, 4 * 256), 256>>>(in, out, rows * cols, cols);
}

}  // namespace exercise
