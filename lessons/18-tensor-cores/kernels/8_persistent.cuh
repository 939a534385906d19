// Step 8, for Hopper: persistent blocks. Each SM gets one block, which computes many tiles. It
// stores a tile while it multiplies the next one, so the tensor cores hardly pause between them.
#pragma once

#include "7_producer_warp.cuh"
#include "results.cuh"

// Calls work(corner) for this block's tiles. Here a cluster is one block, but in step 9 it is more.
// The tiles go down and then across, in bands of 4 or 8. So the tiles that run at the same time
// share their inputs in the L2. These two heights were the fastest on an H100.
template <class Ring, class Work>
__device__ void for_my_tiles(const TmaMatmul& job, Work work) {
  const Sharing sharing = job.sharing;
  const unsigned rows = sharing.down * Ring::rows, cols = sharing.across * Ring::cols;
  const unsigned down = (static_cast<unsigned>(job.plain.m) + rows - 1) / rows;
  const unsigned across = (static_cast<unsigned>(job.plain.n) + cols - 1) / cols;
  const unsigned full_band = min(down * across > 2 * gridDim.z ? 8U : 4U, down);
  for (unsigned tile = blockIdx.z; tile < down * across; tile += gridDim.z) {
    const unsigned first = tile / (full_band * across) * full_band, in_band = tile - first * across;
    const unsigned band = min(full_band, down - first);  // The last band can be lower.
    const unsigned row = (first + in_band % band) * rows + blockIdx.x * Ring::rows;
    const unsigned col = in_band / band * cols + blockIdx.y * Ring::cols;
    work(moved_inside<Ring>({row, col}, job.plain));
  }
}

template <class Ring>
__device__ void consume_my_tiles(RingAndOutput<Ring>& shared, const TmaMatmul& job) {
  // The largest tiles leave no registers for the results, and small ones no time between slices.
  constexpr unsigned sums = Ring::rows * Ring::cols;
  constexpr bool stores_later = sums >= 128 * 96 && sums <= 128 * 256;
  typename Ring::Place place;
  Results<Ring> results(shared, job);
  for_my_tiles<Ring>(job, [&](Corner corner) {
    GroupSums group(shared.ring);
    consume(shared.ring, place, job, group, job.slices, [&] {
      if (stores_later) results.store(1);
    });
    if (stores_later) results.store();  // If K is short, some are left.
    results.take(group, corner);
    if (!stores_later) results.store();
  });
  if (stores_later) results.store();
  wait_for_tma_stores<0>();
}

template <class Ring>
__global__ void __launch_bounds__(threads_with_producers<Ring>, 1)
    matmul_persistent(GRID_CONSTANT TmaMatmul job) {
  auto& shared = shared_memory_as<RingAndOutput<Ring>>();
  shared.ring.init(job);
  const bool is_cluster = job.sharing.blocks() > 1;
  if (is_cluster) sync_cluster_relaxed();  // The other blocks' barriers must be ready too.

  // The warpgroups of an SM share 512 registers per thread. The producers need few of them.
  if (uniform(warp()) >= Ring::warps) {
    if constexpr (Ring::rows > 64) keep_only_registers<32>();
    typename Ring::Place place;
    for_my_tiles<Ring>(
        job, [&](Corner corner) { produce(shared.ring, place, job, corner, 0, job.slices); });
  } else {
    if constexpr (Ring::rows > 64) take_registers<Ring::rows == 128 ? 232 : 160>();
    consume_my_tiles(shared, job);
  }
  if (is_cluster) sync_cluster_relaxed();  // Others may still use this block's shared memory.
}

template <class Ring>
HopperKernel persistent_kernel(Sharing sharing) {
  return {matmul_persistent<Ring>, threads_with_producers<Ring>, sizeof(RingAndOutput<Ring>),
          dim3(sharing.down, sharing.across)};
}

inline void launch_persistent(const Matmul& job) {
  static const HopperKernel kernel = persistent_kernel<WideRing>({});
  kernel.launch_at_most_a_wave(tile_count(job, WideRing::rows, WideRing::cols),
                               with_boxes(job, WideRing::rows, WideRing::cols));
}
