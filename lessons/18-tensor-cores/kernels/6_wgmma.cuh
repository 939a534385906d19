// Step 6, for Hopper: wgmma. A warpgroup of four warps multiplies 64 rows of A with up to 256 rows
// of B. The tensor cores read both from shared memory, so there is no ldmatrix.
#pragma once

#include "ring.cuh"

// A warp's 16 rows of the sums.
template <class Ring>
struct GroupSums {
  float sums[Ring::cols / 8][4] = {};
  std::uint64_t first_a, first_b;  // The descriptors of the warpgroup's rows in stage 0.

  __device__ explicit GroupSums(const Ring& ring)
      : first_a(descriptor_of(ring.stages[0][uniform(warp()) / 4 * 64])),
        first_b(descriptor_of(ring.stages[0][Ring::rows])) {
    pin(sums);
  }

  // Starts to add a slice. The tensor cores go on with it after this function has returned.
  __device__ void start_adding(unsigned stage) {
    const std::uint64_t chunks = stage * (sizeof(typename Ring::Stage) / sizeof(Chunk));
    std::uint64_t a = first_a + chunks, b = first_b + chunks;
    begin_wgmma_group();
#pragma unroll
    for (unsigned k = 0; k < depth; k += 16, a += 2, b += 2) wgmma<Ring::cols>(sums, a, b);
    end_wgmma_group();
  }

  __device__ void finish_adding() {
    wait_for_wgmma<0>();
    pin(sums);
  }

  __device__ void store(const Matmul& job, Corner corner) const {
#pragma unroll
    for (unsigned j = 0; j < Ring::cols / 8; ++j) {
      store_fragment(job, corner.row + warp() * 16, corner.col + j * 8, sums[j]);
    }
  }
};

using WideRing = Ring<128, 256>;

static __global__ void __launch_bounds__(32 * WideRing::warps)
    matmul_wgmma(GRID_CONSTANT TmaMatmul job) {
  auto& ring = shared_memory_as<WideRing>();
  const Corner corner = tile_corner(blockIdx.x, job.plain.n, WideRing::rows, WideRing::cols);
  const WideRing::Loader of_a(job, corner, true), of_b(job, corner, false);
  const auto start_loading = [&](unsigned slice) {
    if (threadIdx.x != 0 || slice >= job.slices) return;
    of_a.load(ring, slice % WideRing::count, slice);
    of_b.load(ring, slice % WideRing::count, slice);
  };
  ring.init(job);

  GroupSums group(ring);
  for (unsigned slice = 0; slice < WideRing::count; ++slice) start_loading(slice);
  WideRing::Place place;
  for (unsigned slice = 0; slice < job.slices; ++slice, place.advance()) {
    ring.wait_until_full(place);
    group.start_adding(place.stage);
    group.finish_adding();
    __syncthreads();
    start_loading(slice + WideRing::count);
  }
  group.store(job.plain, corner);
}

inline void launch_wgmma(const Matmul& job) {
  const TmaMatmul boxes = with_boxes(job, WideRing::rows, WideRing::cols);
  HopperKernel(matmul_wgmma, 32 * WideRing::warps, sizeof(WideRing))
      .launch(tile_count(job, WideRing::rows, WideRing::cols), boxes);
}
