// Step 10, for Hopper: a matrix with few tiles leaves most SMs idle. So a cluster computes one
// tile, and each of its blocks takes a part of K. The blocks then add their sums, which they read
// from each other's shared memory (distributed shared memory).
#pragma once

#include "7_producer_warp.cuh"

constexpr unsigned most_parts = 8;  // The largest cluster that every Hopper GPU allows.

template <class Ring>
__global__ void __launch_bounds__(threads_with_producer<Ring>)
    matmul_split_k(GRID_CONSTANT TmaMatmul job) {
  constexpr unsigned fragments = Ring::cols / 8, consumers = 32 * Ring::warps;
  auto& ring = shared_memory_as<Ring>();
  const unsigned parts = blocks_in_cluster(), part = blockIdx.x % parts;
  const Corner corner = tile_corner(blockIdx.x / parts, job.plain.n, Ring::rows, Ring::cols);
  const unsigned first = job.slices * part / parts, end = job.slices * (part + 1) / parts;
  const SliceRange slices{first * depth, end - first, 0};
  const bool is_consumer = threadIdx.x < consumers;
  ring.init(Ring::warps);

  GroupSums<Ring::cols> group;
  if (is_consumer) {
    consume(ring, group, slices);
  } else {
    produce(ring, job, corner, slices);
  }
  __syncthreads();  // All slices are finished, so the sums can take their place.
  auto& partial = shared_memory_as<float4[fragments][consumers]>();
  static_assert(sizeof partial <= sizeof ring.stages);
#pragma unroll
  for (unsigned j = 0; j < fragments; ++j) {
    const float* sums = group.sums[j];
    if (is_consumer) partial[j][threadIdx.x] = {sums[0], sums[1], sums[2], sums[3]};
  }
  sync_cluster();

  // The blocks take the fragments in turn. The order of the additions is fixed, so the result is
  // the same in every run.
  for (unsigned j = part; is_consumer && j < fragments; j += parts) {
    float4 total{};
    for (unsigned block = 0; block < parts; ++block) {
      const float4 more = in_block(block, partial[j][threadIdx.x]);
      total = {total.x + more.x, total.y + more.y, total.z + more.z, total.w + more.w};
    }
    store_fragment(job.plain, corner.row + warp() * 16, corner.col + j * 8,
                   {total.x, total.y, total.z, total.w});
  }
  sync_cluster();  // A block must not end while the others still read its sums.
}

template <class Ring>
HopperKernel split_k_kernel(unsigned parts) {
  return {matmul_split_k<Ring>, threads_with_producer<Ring>, sizeof(Ring), parts};
}

template <class Ring>
void launch_split_k(const Matmul& job, unsigned parts) {
  const TmaMatmul boxes = with_boxes(job, Ring::rows, Ring::cols);
  split_k_kernel<Ring>(parts).launch(tile_count(job, Ring::rows, Ring::cols), boxes);
}
