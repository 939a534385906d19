// Step 4: a pipeline. The next slices are on their way while the tensor cores work on this one.
#pragma once

#include <cuda_pipeline.h>

#include "3_swizzle.cuh"

// A stage holds one slice, which is 32 KiB. A T4 has room for only two.
constexpr unsigned pipeline_stages = architectures[0] >= 800 ? 3 : 2;

// Starts a copy, and does not wait for it. Below compute capability 8.0, it copies at once.
struct CopyAsync {
  __device__ void operator()(Chunk* to, const Number* from, unsigned left) const {
#if __CUDA_ARCH__ >= 800  // This does what the code below does, without a branch.
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(left > 0 ? 16 : 0));
#else
    if (left > 0) return __pipeline_memcpy_async(to, from, sizeof(Chunk));
    *to = {};
#endif
  }
};

static __global__ void __launch_bounds__(tile_threads) matmul_pipeline(Matmul job) {
  extern __shared__ Slice<Swizzled> slices[];
  constexpr unsigned depth = Slice<Swizzled>::depth, stages = pipeline_stages;
  const Corner corner = tile_corner(blockIdx.x, job.n, tile, tile);
  const auto start_loading = [&](unsigned slice) {
    load_slice<CopyAsync>(slices[slice % stages], job, corner, std::size_t{slice} * depth);
    __pipeline_commit();  // The copies of a slice form one group.
  };
  for (unsigned slice = 0; slice < stages; ++slice) start_loading(slice);
  __pipeline_wait_prior(stages - 1);  // Only the groups after the first may still be in flight.
  __syncthreads();

  // The fragments have a pipeline too: a warp loads the next ones before it multiplies these.
  WarpSums sums;
  WarpSums::Fragments loaded = sums.load(slices[0], 0);
  const auto add_and_load = [&](unsigned slice, unsigned chunk) {
    const WarpSums::Fragments next = sums.load(slices[slice % stages], chunk);
    sums.add(loaded);
    loaded = next;
  };
  for (unsigned slice = 0; std::size_t{slice} * depth < job.k; ++slice) {
#pragma unroll architectures[0] >= 800 ? 3 : 1  // A T4's copies need registers too.
    for (unsigned chunk = 2; chunk < Swizzled::chunks_per_row; chunk += 2) {
      add_and_load(slice, chunk);
    }
    __pipeline_wait_prior(stages - 2);
    __syncthreads();  // The next slice has arrived, and all warps have read this one.
    add_and_load(slice + 1, 0);
    start_loading(slice + stages);
  }
  __pipeline_wait_prior(0);
  sums.store(job, corner);
}

inline void launch_pipeline(const Matmul& job) {
  if (!has_aligned_inputs(job)) return launch_swizzle(job);
  constexpr int bytes = pipeline_stages * sizeof(Slice<Swizzled>);
  CUDA_CHECK(
      cudaFuncSetAttribute(matmul_pipeline, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  matmul_pipeline<<<stopwatch::tiles_for(job.m, job.n, tile), tile_threads, bytes>>>(job);
}
