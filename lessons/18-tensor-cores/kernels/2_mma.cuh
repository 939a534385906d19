// Step 2: larger tiles, 16-byte loads, and the instructions ldmatrix and mma in place of WMMA.
#pragma once

#include "slices.cuh"

// The obvious layout. A row is 128 bytes, so each row starts in bank 0.
struct RowAfterRow {
  static constexpr unsigned chunks_per_row = 8, size = tile * chunks_per_row;
  static __device__ unsigned index(unsigned row, unsigned chunk) {
    return row * chunks_per_row + chunk;
  }
};

template <class Layout, class Copy>
__global__ void __launch_bounds__(tile_threads) matmul_mma(Matmul job) {
  __shared__ Slice<Layout> slice;
  const Corner corner = tile_corner(blockIdx.x, job.n, tile, tile);
  WarpSums sums;
  for (std::size_t first_k = 0; first_k < job.k; first_k += Slice<Layout>::depth) {
    load_slice<Copy>(slice, job, corner, first_k);
    __syncthreads();
    sums.add(slice);
    __syncthreads();
  }
  sums.store(job, corner);
}

inline bool has_aligned_inputs(const Matmul& job) {
  return has_aligned_rows(job.a, job.k) && has_aligned_rows(job.b, job.k);
}

template <class Layout>
void launch_with_layout(const Matmul& job) {
  const unsigned blocks = stopwatch::tiles_for(job.m, job.n, tile);
  if (has_aligned_inputs(job)) {
    matmul_mma<Layout, CopyAligned><<<blocks, tile_threads>>>(job);
  } else {
    matmul_mma<Layout, CopyUnaligned><<<blocks, tile_threads>>>(job);
  }
}

constexpr auto launch_mma = launch_with_layout<RowAfterRow>;
