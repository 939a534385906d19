// Step 5: a pipeline of asynchronous copies.
#pragma once

#include "tiling.cuh"

struct LargeSizes {
  static constexpr unsigned rows = 64, cols = 128;             // The results per block.
  static constexpr unsigned thread_rows = 8, thread_cols = 8;  // The results per thread.
  static constexpr unsigned depth = 16;                        // The columns of A per slice.
  // The compiler limits the registers, so that an SM has enough of them for this many blocks. This
  // does not limit shared memory, so fewer blocks fit on a GPU that has less of it than an H100.
  static constexpr unsigned blocks_per_sm = 3;
};
using LargeTiles = Tiling<LargeSizes>;

// Adds the products for columns `first` to `end` of A to `sums`. There are three buffers. While the
// block multiplies the slices in one of them, the copies into the other two are in flight.
template <class T, bool Vectorized>
__device__ void multiply_in_pipeline(typename T::Sums& sums, Matrix a, Matrix b, std::size_t first,
                                     std::size_t end) {
  __shared__ typename T::Slices buffers[3];
  const Corner corner = T::corner(b.cols);
  const auto start_copies = [&](unsigned buffer, std::size_t at) {
    copy_slices<T, Vectorized>(buffers[buffer], a, b, corner, at);
    commit_copies();
  };
  start_copies(0, first);
  start_copies(1, first + T::depth);
  for (unsigned current = 0; first < end; first += T::depth, current = (current + 1) % 3) {
    wait_for_older_copies();
    __syncthreads();  // Now this buffer is full, and no thread still reads the previous one.
    start_copies((current + 2) % 3, first + 2 * T::depth);
    multiply_slices<T>(buffers[current], sums);
  }
}

template <class T, bool Vectorized>
__global__ void __launch_bounds__(T::threads, T::blocks_per_sm)
    matmul_pipeline(Matrix a, Matrix b, float* c) {
  typename T::Sums sums = {};
  multiply_in_pipeline<T, Vectorized>(sums, a, b, 0, a.cols);
  write_results<T, Vectorized>(sums, c, a.rows, b.cols, [](auto* at, auto sum) { *at = sum; });
}

template <class T>
void launch_pipeline(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                     std::size_t n) {
  const auto pipeline =
      can_vectorize({b, k, n}, c) ? matmul_pipeline<T, true> : matmul_pipeline<T, false>;
  pipeline<<<T::tiles(m, n), T::threads>>>(Matrix{a, m, k}, Matrix{b, k, n}, c);
}
