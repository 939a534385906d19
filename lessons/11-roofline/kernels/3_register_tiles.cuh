// Step 3: a tile of C in the registers of each thread.
#pragma once

#include "slices.cuh"

// The loop of step 2, with 64 sums per thread. The bounds hold it to registers enough for two
// blocks on a multiprocessor.
__global__ void __launch_bounds__(256, 2)
    matmul_register_tiles(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                          std::size_t n) {
  __shared__ Slices slices;
  const Corner corner = corner_of(n, big_tile);
  Loader loader;
  Sums sums = {};
  for (std::size_t first = 0; first < k; first += depth) {
    loader.fetch<false>({a, m, k}, {b, k, n}, corner, first);
    loader.put(slices);
    __syncthreads();
    multiply(slices, sums);
    __syncthreads();
  }
  store(sums, c, m, n, corner);
}

inline void launch_register_tiles(const float* a, const float* b, float* c, std::size_t m,
                                  std::size_t k, std::size_t n) {
  matmul_register_tiles<<<tiles_of(m, n, big_tile), dim3(block_side, block_side)>>>(a, b, c, m, k,
                                                                                    n);
}
