// Step 7, for Hopper: warp specialization. Two more warps, the producers, only load. The others,
// the consumers, only multiply. They meet at the barriers of each stage, and not at
// __syncthreads(), so the tensor cores always have the next slice queued.
#pragma once

#include "6_wgmma.cuh"

// The producers are in a warpgroup of their own, after the consumers.
template <class Ring>
constexpr unsigned threads_with_producers = 32 * (Ring::warps + 4);

// The first of these warps loads A, and the second loads B.
template <class Ring>
__device__ void produce(Ring& ring, typename Ring::Place& place, const TmaMatmul& job,
                        Corner corner, unsigned first_slice, unsigned end_slice) {
  const unsigned producer = uniform(warp()) - Ring::warps;
  if (producer > 1) return;
  const typename Ring::Loader loader(job, corner, producer == 0);
  for (unsigned slice = first_slice; slice < end_slice; ++slice, place.advance()) {
    ring.wait_until_empty(place);
    if (is_elected()) loader.load(ring, place.stage, slice);
  }
}

// Calls `meanwhile` between the slices, while the tensor cores work.
template <class Ring, class Meanwhile>
__device__ void consume(Ring& ring, typename Ring::Place& place, const TmaMatmul& job,
                        GroupSums<Ring>& group, unsigned slices, Meanwhile meanwhile) {
  const auto start_next = [&] {
    const unsigned stage = place.stage;
    ring.wait_until_full(place);
    group.start_adding(stage);
    place.advance();
    return stage;
  };
  if (slices == 0) return;
  unsigned previous = start_next();
  for (unsigned i = 1; i < slices; ++i) {
    const unsigned current = start_next();
    wait_for_wgmma<1>();  // For the previous slice. The current one keeps the tensor cores busy.
    ring.release(previous, job);
    previous = current;
    meanwhile();
  }
  group.finish_adding();
  ring.release(previous, job);
}

static __global__ void __launch_bounds__(threads_with_producers<WideRing>)
    matmul_producer_warp(GRID_CONSTANT TmaMatmul job) {
  auto& ring = shared_memory_as<WideRing>();
  const Corner corner = tile_corner(blockIdx.x, job.plain.n, WideRing::rows, WideRing::cols);
  ring.init(job);
  WideRing::Place place;
  if (uniform(warp()) >= WideRing::warps) {
    produce(ring, place, job, corner, 0, job.slices);
  } else {
    GroupSums group(ring);
    consume(ring, place, job, group, job.slices, [] {});
    group.store(job.plain, corner);
  }
}

inline void launch_producer_warp(const Matmul& job) {
  const TmaMatmul boxes = with_boxes(job, WideRing::rows, WideRing::cols);
  HopperKernel(matmul_producer_warp, threads_with_producers<WideRing>, sizeof(WideRing))
      .launch(tile_count(job, WideRing::rows, WideRing::cols), boxes);
}
