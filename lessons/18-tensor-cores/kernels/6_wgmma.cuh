// Step 6, for Hopper: wgmma. A warpgroup of four warps multiplies 64 rows of A with up to 256 rows
// of B. The tensor cores read both from shared memory, so there is no ldmatrix.
#pragma once

#include "ring.cuh"

// A warp's 16 x Cols sums.
template <unsigned Cols>
struct GroupSums {
  float sums[Cols / 8][4] = {};

  __device__ GroupSums() { pin(sums); }

  // Starts to add a slice. The tensor cores go on with it after this function has returned.
  template <class Stage>
  __device__ void start_adding(const Stage& stage) {
    const std::uint64_t a = descriptor_of(stage.a[warp() / 4 * 64]), b = descriptor_of(stage.b[0]);
    begin_wgmma_group();
#pragma unroll
    for (unsigned chunk = 0; chunk < Swizzled::chunks_per_row; chunk += 2) {
      wgmma<Cols>(sums, a + chunk, b + chunk);
    }
    end_wgmma_group();
  }

  __device__ void finish_adding() {
    wait_for_wgmma<0>();
    pin(sums);
  }

  __device__ void store(const Matmul& job, Corner corner) const {
#pragma unroll
    for (unsigned j = 0; j < Cols / 8; ++j) {
      store_fragment(job, corner.row + warp() * 16, corner.col + j * 8, sums[j]);
    }
  }
};

using WideRing = Ring<128, 256>;

static __global__ void __launch_bounds__(32 * WideRing::warps)
    matmul_wgmma(GRID_CONSTANT TmaMatmul job) {
  auto& ring = shared_memory_as<WideRing>();
  const Corner corner = tile_corner(blockIdx.x, job.plain.n, WideRing::rows, WideRing::cols);
  const auto start_loading = [&](unsigned slice) {
    if (threadIdx.x == 0 && slice < job.slices) ring.load(slice, job, corner, slice * depth);
  };
  ring.init(WideRing::warps);

  GroupSums<WideRing::cols> group;
  for (unsigned slice = 0; slice < WideRing::count; ++slice) start_loading(slice);
  for (unsigned slice = 0; slice < job.slices; ++slice) {
    group.start_adding(ring.wait_until_full(slice));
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
