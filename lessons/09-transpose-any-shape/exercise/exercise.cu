// Exercise 09: mirror a matrix of any shape at full speed.
// The lesson's README.md describes the task.
#include <cstddef>

#include "timer.cuh"

namespace exercise {

constexpr unsigned side = 64, block_rows = 8;

// Each block processes a square tile, as in lesson 08. At 8192 x 8192 this is as fast as a copy.
__global__ void flip(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                     std::size_t cols) {
  const auto across = static_cast<unsigned>((cols + side - 1) / side);
  const std::size_t top = std::size_t{blockIdx.x / across} * side;
  const std::size_t col = std::size_t{blockIdx.x % across} * side + threadIdx.x;
  for (unsigned k = 0; k < side; k += block_rows) {
    const std::size_t row = top + threadIdx.y + k;
    if (row < rows && col < cols) out[row * cols + col] = in[row * cols + cols - 1 - col];
  }
}

// out[row][col] = in[row][cols - 1 - col], for row-major matrices allocated by cudaMalloc.
void mirror(const float* in, float* out, std::size_t rows, std::size_t cols) {
  const unsigned tiles = stopwatch::blocks_for(rows, side) * stopwatch::blocks_for(cols, side);
  flip<<<tiles, dim3(side, block_rows)>>>(in, out, rows, cols);
}

}  // namespace exercise
