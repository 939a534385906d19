// Step 8, for Hopper: persistent blocks. Each SM gets one block, which computes many tiles. The
// producer already loads the next tile while the TMA stores this one.
#pragma once

#include "7_producer_warp.cuh"

// The corner of the tile with this number. The tiles go down and then across, in bands of 2048
// rows. So the tiles that run at the same time form a square, and share their inputs in the L2.
__device__ inline Corner banded_corner(unsigned number, unsigned down, unsigned across,
                                       unsigned rows, unsigned cols) {
  const unsigned full_band = min(2048 / rows, down);
  const unsigned first = number / (full_band * across) * full_band;
  const unsigned band = min(full_band, down - first);  // The last band can be lower.
  const unsigned in_band = number - first * across;
  return {std::size_t{first + in_band % band} * rows, std::size_t{in_band / band} * cols};
}

// A warp writes one box of 16 x 64 results while the TMA reads its other box.
using OutputBoxes = Chunk[2][16 * Swizzled::chunks_per_row];

// `stores` counts the boxes that this warp has stored.
template <unsigned Cols>
__device__ void store_with_tma(const GroupSums<Cols>& group, const TmaMatmul& job, Corner corner,
                               OutputBoxes& boxes, unsigned& stores) {
#pragma unroll
  for (unsigned col = 0; col < Cols; col += depth) {
    Chunk* box = boxes[stores++ % 2];
    if (lane() == 0) wait_for_tma_stores<1>();
    __syncwarp();
#pragma unroll
    for (unsigned chunk = 0; chunk < Swizzled::chunks_per_row; ++chunk) {
      const float* sums = group.sums[col / chunk_numbers + chunk];  // See store_fragment.
      auto* upper = reinterpret_cast<Pair*>(&box[Swizzled::index(lane() / 4, chunk)]);
      auto* lower = reinterpret_cast<Pair*>(&box[Swizzled::index(lane() / 4 + 8, chunk)]);
      upper[lane() % 4] = {Number(sums[0]), Number(sums[1])};
      lower[lane() % 4] = {Number(sums[2]), Number(sums[3])};
    }
    fence_before_tma();
    __syncwarp();
    if (lane() == 0) tma_store(job.c, corner.row + warp() * 16, corner.col + col, box);
  }
}

template <class Ring>
struct RingAndOutput {
  Ring ring;
  OutputBoxes output[Ring::warps];
};

// Here a cluster is one block. In step 9 it is two, whose tiles lie one below the other.
template <class Ring>
__global__ void __launch_bounds__(threads_with_producer<Ring>)
    matmul_persistent(GRID_CONSTANT TmaMatmul job) {
  auto& [ring, output] = shared_memory_as<RingAndOutput<Ring>>();
  constexpr unsigned rows = Ring::blocks * Ring::rows, cols = Ring::cols;
  const auto down = static_cast<unsigned>((job.plain.m + rows - 1) / rows);
  const auto across = static_cast<unsigned>((job.plain.n + cols - 1) / cols);
  const unsigned cluster = blockIdx.x / Ring::blocks, clusters = gridDim.x / Ring::blocks;
  ring.init(Ring::blocks * Ring::warps);
  if (Ring::blocks > 1) sync_cluster();  // The other block's barriers must be ready too.

  SliceRange slices{0, job.slices, 0};
  unsigned stores = 0;
  for (unsigned number = cluster; number < down * across; number += clusters) {
    Corner corner = banded_corner(number, down, across, rows, cols);
    corner.row += blockIdx.x % Ring::blocks * Ring::rows;
    if (warp() == Ring::warps) {
      produce(ring, job, corner, slices);
    } else {
      GroupSums<cols> group;
      consume(ring, group, slices);
      store_with_tma(group, job, corner, output[warp()], stores);
    }
    slices.number += slices.count;
  }
  // A block must not end while the TMA or the other block still uses its shared memory.
  wait_for_tma_stores<0>();
  if (Ring::blocks > 1) sync_cluster();
}

template <class Ring>
HopperKernel persistent_kernel() {
  return {matmul_persistent<Ring>, threads_with_producer<Ring>, sizeof(RingAndOutput<Ring>),
          Ring::blocks};
}

template <class Ring>
void launch_persistent(const Matmul& job) {
  const TmaMatmul boxes = with_boxes(job, Ring::rows, Ring::cols / Ring::blocks);
  static const std::size_t at_once = persistent_kernel<Ring>().clusters_at_once();
  const std::size_t tiles = tile_count(job, Ring::blocks * Ring::rows, Ring::cols);
  persistent_kernel<Ring>().launch(std::min(tiles, at_once), boxes);
}
