// Step 5, for Hopper: the Tensor Memory Accelerator (TMA) loads the slices. One thread starts the
// copy of a whole box, and the hardware computes the addresses, the swizzle and the edges.
#pragma once

#include "hopper_launch.cuh"

struct TmaStages {
  static constexpr unsigned count = 3;
  Slice<Swizzled> slices[count];
  Barrier full[count];  // A phase ends when a slice has arrived in that stage.
};

static __global__ void __launch_bounds__(tile_threads) matmul_tma(GRID_CONSTANT TmaMatmul job) {
  auto& stages = shared_memory_as<TmaStages>();
  const Corner corner = tile_corner(blockIdx.x, job.plain.n, tile, tile);
  const auto start_loading = [&](unsigned slice) {
    if (threadIdx.x != 0 || slice >= job.slices) return;
    const unsigned stage = slice % TmaStages::count;
    stages.full[stage].arrive_and_expect(sizeof(Slice<Swizzled>));
    tma_load(stages.slices[stage].a, job.a, corner.row, slice * depth, stages.full[stage]);
    tma_load(stages.slices[stage].b, job.b, corner.col, slice * depth, stages.full[stage]);
  };
  if (threadIdx.x < TmaStages::count) stages.full[threadIdx.x].init(1);
  fence_before_tma();
  __syncthreads();

  WarpSums sums;
  for (unsigned slice = 0; slice < TmaStages::count; ++slice) start_loading(slice);
  for (unsigned slice = 0; slice < job.slices; ++slice) {
    const unsigned stage = slice % TmaStages::count;
    stages.full[stage].wait(slice / TmaStages::count);
    sums.add(stages.slices[stage]);
    fence_before_tma();
    __syncthreads();  // All warps have finished this slice, so its stage is free.
    start_loading(slice + TmaStages::count);
  }
  sums.store(job.plain, corner);
}

inline void launch_tma(const Matmul& job) {
  const TmaMatmul boxes = with_boxes(job, tile, tile);
  HopperKernel(matmul_tma, tile_threads, sizeof(TmaStages))
      .launch(stopwatch::tiles_for(job.m, job.n, tile), boxes);
}
