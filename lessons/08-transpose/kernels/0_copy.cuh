// Step 0: the baseline.
#pragma once

#include "tiles.cuh"

// No transpose at all: what these tiles reach when reads and writes both run along rows.
__global__ void copy_tiles(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                           std::size_t cols) {
  const Corner corner = corner_across(cols);
  for (unsigned k = 0; k < tile; k += block_rows) {
    const std::size_t row = corner.row + threadIdx.y + k, col = corner.col + threadIdx.x;
    if (row < rows && col < cols) {
      out[row * cols + col] = in[row * cols + col];
    }
  }
}

inline void launch_copy(const float* in, float* out, std::size_t rows, std::size_t cols) {
  copy_tiles<<<tiles_in(rows, cols, tile), block_shape>>>(in, out, rows, cols);
}
