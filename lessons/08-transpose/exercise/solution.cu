// One solution to exercise 08.
#include <cstddef>

#include "timer.cuh"

namespace exercise {

constexpr unsigned height = 64, width = 32;  // The size of a tile.
constexpr unsigned warps = 8;                // All warps copy the tile, and two of them sum it.

// One thread still sums a whole row, but it does so in a tile in shared memory. The warps load and
// store the tile along its rows, so the accesses to global memory are coalesced.
__global__ void sum_rows(const int* __restrict__ in, int* __restrict__ out, std::size_t rows,
                         std::size_t cols) {
  __shared__ int tile[height][width + 1];  // The padding avoids bank conflicts in the sums.
  const std::size_t top = std::size_t{blockIdx.x} * height;
  const unsigned x = threadIdx.x % width, y = threadIdx.x / width;
  int sum = 0;
  for (std::size_t col = x; col - x < cols; col += width) {
    for (unsigned k = 0; k < height; k += warps) {
      const std::size_t row = top + y + k;
      tile[y + k][x] = row < rows && col < cols ? in[row * cols + col] : 0;
    }
    __syncthreads();
    if (const unsigned mine = threadIdx.x; mine < height) {
      for (unsigned c = 0; c < width; ++c) tile[mine][c] = sum += tile[mine][c];
    }
    __syncthreads();
    // A thread stores the cells that it will load next, so no third barrier is needed.
    for (unsigned k = 0; k < height; k += warps) {
      const std::size_t row = top + y + k;
      if (row < rows && col < cols) out[row * cols + col] = tile[y + k][x];
    }
  }
}

// out[row][col] = in[row][0] + ... + in[row][col], for row-major matrices with many rows.
void running_sums(const int* in, int* out, std::size_t rows, std::size_t cols) {
  sum_rows<<<stopwatch::blocks_for(rows, height), warps * width>>>(in, out, rows, cols);
}

}  // namespace exercise
