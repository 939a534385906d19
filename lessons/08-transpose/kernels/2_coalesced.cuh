// Step 2: coalesced stores, through shared memory.
#pragma once

#include "tiles.cuh"

// The tile is transposed in shared memory, so both the reads and the writes run along rows.
// But a column of the tile lies in one bank, and reading it is a 32-way bank conflict.
__global__ void transpose_coalesced(const float* __restrict__ in, float* __restrict__ out,
                                    std::size_t rows, std::size_t cols) {
  __shared__ float staged[tile][tile];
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

inline void launch_coalesced(const float* in, float* out, std::size_t rows, std::size_t cols) {
  transpose_coalesced<<<tiles_in(rows, cols, tile), block_shape>>>(in, out, rows, cols);
}
