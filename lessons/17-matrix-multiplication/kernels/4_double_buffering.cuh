// Step 4: double buffering and vectorized loads.
#pragma once

#include "3_register_tiles.cuh"

// Loads the next slices while it multiplies the current ones. The next slices go into the other
// buffer, which no thread is reading, so one barrier per iteration is enough.
template <bool Vectorized>
__global__ void __launch_bounds__(block_threads, 2)
    matmul_double_buffering(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                            std::size_t n) {
  __shared__ Slices slices[2];
  const Corner corner = corner_of(n, block_tile);
  Loader loader;
  Sums sums = {};
  loader.load_from_global<Vectorized>({a, m, k}, {b, k, n}, corner, 0);
  unsigned buffer = 0;
  for (std::size_t first = 0; first < k; first += depth, buffer ^= 1) {
    Slices& current = slices[buffer];
    loader.store_to_shared(current);
    __syncthreads();
    // The thread does not wait for these loads until the next call of store_to_shared().
    loader.load_from_global<Vectorized>({a, m, k}, {b, k, n}, corner, first + depth);
    multiply(current, sums);
  }
  store_sums(sums, c, m, n, corner);
}

inline void launch_double_buffering(const float* a, const float* b, float* c, std::size_t m,
                                    std::size_t k, std::size_t n) {
  const auto rows_aligned = [](Matrix in) {
    return in.cols % 4 == 0 && reinterpret_cast<std::uintptr_t>(in.data) % 16 == 0;
  };
  const bool vectorized = rows_aligned({a, m, k}) && rows_aligned({b, k, n});
  const auto double_buffering =
      vectorized ? matmul_double_buffering<true> : matmul_double_buffering<false>;
  double_buffering<<<tiles_for(m, n, block_tile), dim3(block_side, block_side)>>>(a, b, c, m, k, n);
}
