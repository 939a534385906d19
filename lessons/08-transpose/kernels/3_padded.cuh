// Step 3: no bank conflicts.
#pragma once

#include "tiles.cuh"

constexpr unsigned padding = 1;

// The only change is the padding. With one unused float per row, a column lies in all 32 banks.
__global__ void transpose_padded(const float* __restrict__ in, float* __restrict__ out,
                                 std::size_t rows, std::size_t cols) {
  __shared__ float staged[tile][tile + padding];
  const Corner corner = corner_across(cols);
  for (unsigned k = 0; k < tile; k += block_rows) {
    const unsigned x = threadIdx.x, y = threadIdx.y + k;
    const std::size_t row = corner.row + y, col = corner.col + x;
    if (row < rows && col < cols) staged[y][x] = in[row * cols + col];
  }
  __syncthreads();  // Each thread goes on to read what others wrote.
  for (unsigned k = 0; k < tile; k += block_rows) {
    const unsigned x = threadIdx.x, y = threadIdx.y + k;
    const std::size_t row = corner.row + x, col = corner.col + y;
    if (row < rows && col < cols) out[col * rows + row] = staged[x][y];
  }
}

inline void launch_padded(const float* in, float* out, std::size_t rows, std::size_t cols) {
  transpose_padded<<<tiles_in(rows, cols, tile), block_shape>>>(in, out, rows, cols);
}
