// Step 7, for Hopper: warp specialization. One more warp, the producer, only loads. The others, the
// consumers, only multiply. They meet at the barriers of each stage, and not at __syncthreads(), so
// the tensor cores always have the next slice queued.
#pragma once

#include "6_wgmma.cuh"

template <class Ring>
constexpr unsigned threads_with_producer = 32 * (Ring::warps + 1);

// The slices of one tile: `count` of them, from the column `first_k` on. In the ring, the first has
// the number `number`.
struct SliceRange {
  unsigned first_k, count, number;
};

template <class Ring>
__device__ void produce(Ring& ring, const TmaMatmul& job, Corner corner, SliceRange slices) {
  if (lane() != 0) return;
  for (unsigned i = 0; i < slices.count; ++i) {
    ring.wait_until_empty(slices.number + i);
    ring.load(slices.number + i, job, corner, slices.first_k + i * depth);
  }
}

template <class Ring>
__device__ void consume(Ring& ring, GroupSums<Ring::cols>& group, SliceRange slices) {
  for (unsigned i = 0; i < slices.count; ++i) {
    group.start_adding(ring.wait_until_full(slices.number + i));
    wait_for_wgmma<1>();  // For the previous slice. This one keeps the tensor cores busy.
    if (i > 0) ring.release(slices.number + i - 1);
  }
  group.finish_adding();
  if (slices.count > 0) ring.release(slices.number + slices.count - 1);
}

static __global__ void __launch_bounds__(threads_with_producer<WideRing>)
    matmul_producer_warp(GRID_CONSTANT TmaMatmul job) {
  auto& ring = shared_memory_as<WideRing>();
  const Corner corner = tile_corner(blockIdx.x, job.plain.n, WideRing::rows, WideRing::cols);
  const SliceRange slices{0, job.slices, 0};
  ring.init(WideRing::warps);
  if (warp() == WideRing::warps) {
    produce(ring, job, corner, slices);
  } else {
    GroupSums<WideRing::cols> group;
    consume(ring, group, slices);
    group.store(job.plain, corner);
  }
}

inline void launch_producer_warp(const Matmul& job) {
  const TmaMatmul boxes = with_boxes(job, WideRing::rows, WideRing::cols);
  HopperKernel(matmul_producer_warp, threads_with_producer<WideRing>, sizeof(WideRing))
      .launch(tile_count(job, WideRing::rows, WideRing::cols), boxes);
}
