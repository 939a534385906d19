// Step 1: one element of C per thread.
#pragma once

#include "matrix.cuh"

// Each multiply-add needs two loads from global memory.
__global__ void matmul_naive(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                             std::size_t n) {
  const Corner corner = corner_of(n, tile);
  const std::size_t row = corner.row + threadIdx.y, col = corner.col + threadIdx.x;
  if (row >= m || col >= n) return;
  float sum = 0;
#pragma unroll 16  // Unrolling lets a thread start several loads before it waits for one.
  // listing: loop
  for (std::size_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  // end of listing
  c[row * n + col] = sum;
}

inline void launch_naive(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                         std::size_t n) {
  matmul_naive<<<tiles_for(m, n, tile), dim3(tile, tile)>>>(a, b, c, m, k, n);
}
