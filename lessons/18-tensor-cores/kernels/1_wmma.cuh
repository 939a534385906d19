// Step 1: WMMA, CUDA's C++ interface to the tensor cores. A warp multiplies 16 x 16 matrices.
#pragma once

#include <mma.h>

#include "matmul.cuh"

constexpr unsigned wmma_tile = 64;  // A block has 4 x 4 warps, and each computes 16 x 16 of C.
constexpr unsigned wmma_threads = 4 * 4 * 32;

static __global__ void matmul_wmma(Matmul job) {
#ifndef NO_TENSOR_CORES
  using namespace nvcuda;
  __shared__ alignas(32) Number a_tile[wmma_tile][wmma_tile];
  __shared__ alignas(32) Number b_tile[wmma_tile][wmma_tile];
  __shared__ alignas(32) float c_tile[wmma_tile][wmma_tile];
  const Corner corner = tile_corner(blockIdx.x, job.n, wmma_tile, wmma_tile);
  const unsigned warp_row = warp() / 4 * 16, warp_col = warp() % 4 * 16;

  wmma::fragment<wmma::matrix_a, 16, 16, 16, Number, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, Number, wmma::col_major> b;  // This transposes B.
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0F);
  for (std::size_t first_k = 0; first_k < job.k; first_k += wmma_tile) {
    for (unsigned i = threadIdx.x; i < wmma_tile * wmma_tile; i += wmma_threads) {
      const unsigned y = i / wmma_tile, x = i % wmma_tile;
      const std::size_t a_row = corner.row + y, b_row = corner.col + y, col = first_k + x;
      a_tile[y][x] = a_row < job.m && col < job.k ? job.a[a_row * job.k + col] : Number(0.0F);
      b_tile[y][x] = b_row < job.n && col < job.k ? job.b[b_row * job.k + col] : Number(0.0F);
    }
    __syncthreads();
    // listing: loop
    for (unsigned k = 0; k < wmma_tile; k += 16) {
      wmma::load_matrix_sync(a, &a_tile[warp_row][k], wmma_tile);
      wmma::load_matrix_sync(b, &b_tile[warp_col][k], wmma_tile);
      wmma::mma_sync(sums, a, b, sums);  // sums += a times b: 4096 multiply-adds.
    }
    // end of listing
    __syncthreads();
  }

  // WMMA does not say which thread holds which sum, so they go through shared memory.
  wmma::store_matrix_sync(&c_tile[warp_row][warp_col], sums, wmma_tile, wmma::mem_row_major);
  __syncthreads();
  for (unsigned i = threadIdx.x; i < wmma_tile * wmma_tile; i += wmma_threads) {
    const unsigned y = i / wmma_tile, x = i % wmma_tile;
    const std::size_t row = corner.row + y, col = corner.col + x;
    if (row < job.m && col < job.n) job.c[row * job.n + col] = Number(c_tile[y][x]);
  }
#endif
}

inline void launch_wmma(const Matmul& job) {
  matmul_wmma<<<stopwatch::tiles_for(job.m, job.n, wmma_tile), wmma_threads>>>(job);
}
