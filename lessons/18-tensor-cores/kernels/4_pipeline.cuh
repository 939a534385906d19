// Step 4: a pipeline. The next slices are on their way while the tensor cores work on this one.
#pragma once

#include <cuda_pipeline.h>

#include "3_swizzle.cuh"

// A stage holds one slice, which is 32 KiB. A T4 has room for only two.
constexpr unsigned pipeline_stages = architectures[0] >= 800 ? 3 : 2;

// Starts a copy, and does not wait for it. Below compute capability 8.0, it copies at once.
struct CopyAsync {
  __device__ void operator()(Chunk* to, const Number* from, std::size_t /*left*/) const {
    __pipeline_memcpy_async(to, from, sizeof(Chunk));
  }
};

static __global__ void __launch_bounds__(tile_threads) matmul_pipeline(Matmul job) {
  extern __shared__ Slice<Swizzled> slices[];
  constexpr unsigned depth = Slice<Swizzled>::depth, ahead = pipeline_stages - 1;
  const Corner corner = tile_corner(blockIdx.x, job.n, tile, tile);
  const auto start_loading = [&](unsigned slice) {
    const std::size_t first_k = std::size_t{slice} * depth;
    Slice<Swizzled>& stage = slices[slice % pipeline_stages];
    if (first_k < job.k) load_slice<CopyAsync>(stage, job, corner, first_k);
    __pipeline_commit();  // The copies of a slice form one group.
  };

  WarpSums sums;
  for (unsigned slice = 0; slice < ahead; ++slice) start_loading(slice);
  for (unsigned slice = 0; std::size_t{slice} * depth < job.k; ++slice) {
    __pipeline_wait_prior(ahead - 1);  // Only the groups after this slice may still be in flight.
    __syncthreads();
    start_loading(slice + ahead);  // It replaces the previous slice, which all warps have finished.
    sums.add(slices[slice % pipeline_stages]);
  }
  sums.store(job, corner);
}

inline void launch_pipeline(const Matmul& job) {
  if (!has_aligned_inputs(job)) return launch_swizzle(job);
  constexpr int bytes = pipeline_stages * sizeof(Slice<Swizzled>);
  CUDA_CHECK(
      cudaFuncSetAttribute(matmul_pipeline, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  matmul_pipeline<<<stopwatch::tiles_for(job.m, job.n, tile), tile_threads, bytes>>>(job);
}
