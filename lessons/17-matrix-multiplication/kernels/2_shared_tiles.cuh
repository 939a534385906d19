// Step 2: tiles in shared memory.
#pragma once

#include "matrix.cuh"

// The block loads a 32 x 32 tile of A and one of B, and then 32 threads use each value.
// Each multiply-add still needs two loads, but they are now from shared memory.
__global__ void matmul_shared_tiles(const float* a, const float* b, float* c, std::size_t m,
                                    std::size_t k, std::size_t n) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const Corner corner = corner_of(n, tile);
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const std::size_t row = corner.row + y, col = corner.col + x;
  float sum = 0;
  // listing: loop
  for (std::size_t first = 0; first < k; first += tile) {
    a_tile[y][x] = Matrix{a, m, k}.at(row, first + x);
    b_tile[y][x] = Matrix{b, k, n}.at(first + y, col);
    __syncthreads();
    for (unsigned i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // No thread may overwrite the tiles while other threads still read them.
  }
  // end of listing
  if (row < m && col < n) c[row * n + col] = sum;
}

inline void launch_shared_tiles(const float* a, const float* b, float* c, std::size_t m,
                                std::size_t k, std::size_t n) {
  matmul_shared_tiles<<<tiles_for(m, n, tile), dim3(tile, tile)>>>(a, b, c, m, k, n);
}
