// Step 3: register tiling. Each thread keeps 8 x 8 elements of C in its registers.
#pragma once

#include "slices.cuh"

using Sums = float[thread_tile][thread_tile];

// A thread's 8 rows are two groups of four, half a tile apart, and so are its 8 columns. Each group
// is one 16-byte load, and consecutive threads have consecutive groups. For example, the thread
// with threadIdx.x = 1 has columns 4 to 7 and 68 to 71 of the tile.
__device__ inline unsigned index_in_tile(unsigned thread, unsigned i) {
  return i / 4 * (block_tile / 2) + 4 * thread + i % 4;
}
__device__ inline unsigned row_in_tile(unsigned i) { return index_in_tile(threadIdx.y, i); }
__device__ inline unsigned col_in_tile(unsigned j) { return index_in_tile(threadIdx.x, j); }

// For each k, a thread loads 16 values from shared memory and uses them in 64 multiply-adds.
__device__ inline void multiply(const Slices& slices, Sums& sums) {
#if __CUDA_ARCH__ >= 1000
#pragma unroll 2  // From compute capability 10.0, a fully unrolled loop needs too many registers.
#else
#pragma unroll
#endif
  for (unsigned k = 0; k < depth; ++k) {
    // listing: products
    float a[thread_tile], b[thread_tile];
    for (unsigned i = 0; i < thread_tile; ++i) a[i] = slices.a[k][row_in_tile(i)];
    for (unsigned j = 0; j < thread_tile; ++j) b[j] = slices.b[k][col_in_tile(j)];
    for (unsigned j = 0; j < thread_tile; ++j) {
      for (unsigned step = 0; step < thread_tile; ++step) {
        // Goes down one column and up the next, so each product shares a factor with the last.
        const unsigned i = j % 2 == 1 ? thread_tile - 1 - step : step;
        sums[i][j] += a[i] * b[j];
      }
    }
    // end of listing
  }
}

__device__ inline void store_sums(const Sums& sums, float* c, std::size_t m, std::size_t n,
                                  Corner corner) {
#pragma unroll
  for (unsigned i = 0; i < thread_tile; ++i) {
#pragma unroll
    for (unsigned j = 0; j < thread_tile; ++j) {
      const std::size_t row = corner.row + row_in_tile(i);
      const std::size_t col = corner.col + col_in_tile(j);
      if (row < m && col < n) c[row * n + col] = sums[i][j];
    }
  }
}

// The loop of step 2, with 64 sums per thread. __launch_bounds__ limits the registers per thread,
// so that two blocks fit on one SM. With only one block, the occupancy would be half as high.
__global__ void __launch_bounds__(block_threads, 2)
    matmul_register_tiles(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                          std::size_t n) {
  __shared__ Slices slices;
  const Corner corner = corner_of(n, block_tile);
  Loader loader;
  Sums sums = {};
  for (std::size_t first = 0; first < k; first += depth) {
    loader.load_from_global<false>({a, m, k}, {b, k, n}, corner, first);  // Not vectorized.
    loader.store_to_shared(slices);
    __syncthreads();
    multiply(slices, sums);
    __syncthreads();
  }
  store_sums(sums, c, m, n, corner);
}

inline void launch_register_tiles(const float* a, const float* b, float* c, std::size_t m,
                                  std::size_t k, std::size_t n) {
  const dim3 block(block_side, block_side);
  matmul_register_tiles<<<tiles_for(m, n, block_tile), block>>>(a, b, c, m, k, n);
}
