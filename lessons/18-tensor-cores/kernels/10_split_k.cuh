// Step 10, for Hopper: a matrix with few tiles leaves most SMs idle. So a cluster computes one
// tile, and each of its blocks takes a part of K. The blocks then add their sums, which they write
// to each other's shared memory (distributed shared memory).
#pragma once

#include "7_producer_warp.cuh"
#include "results.cuh"

constexpr unsigned most_parts = 8;  // The largest cluster that every Hopper GPU allows.

// Each warp's rows have one block as their owner, and the other blocks send their sums there.
// Returns true in the owner. The order of the additions is fixed, so every run has the same result.
template <class Ring>
__device__ bool add_parts(Ring& ring, GroupSums<Ring>& group, unsigned part, unsigned parts) {
  constexpr unsigned fragments = Ring::cols / 8;
  using Inbox = float4[fragments][32];  // One warp's sums. A block gets the most with 7 parts.
  static_assert((Ring::warps + most_parts / 2) * sizeof(Inbox) <= sizeof ring.stages);
  const unsigned owner = uniform(warp()) % parts, sender = (part + parts - owner) % parts;
  Inbox* inboxes = reinterpret_cast<Inbox*>(ring.stages) + uniform(warp()) / parts * (parts - 1);

  sync_cluster_relaxed();  // All slices are finished, so the sums can take their place.
  if (part != owner) {
    Inbox& inbox = in_block(owner, inboxes[sender - 1]);
#pragma unroll
    for (unsigned j = 0; j < fragments; ++j) {
      const float* sums = group.sums[j];
      inbox[j][lane()] = {sums[0], sums[1], sums[2], sums[3]};
    }
  }
  sync_cluster();
  for (unsigned i = 0; part == owner && i < parts - 1; ++i) {
#pragma unroll
    for (unsigned j = 0; j < fragments; ++j) {
      const float4 more = inboxes[i][j][lane()];
      float* sums = group.sums[j];
      sums[0] += more.x;
      sums[1] += more.y;
      sums[2] += more.z;
      sums[3] += more.w;
    }
  }
  return part == owner;
}

template <class Ring>
__global__ void __launch_bounds__(threads_with_producers<Ring>)
    matmul_split_k(GRID_CONSTANT TmaMatmul job) {
  auto& shared = shared_memory_as<RingAndOutput<Ring>>();
  const unsigned parts = blocks_in_cluster(), part = blockIdx.x % parts;
  const Corner corner = moved_inside<Ring>(
      tile_corner(blockIdx.x / parts, job.plain.n, Ring::rows, Ring::cols), job.plain);
  const unsigned first = job.slices * part / parts, end = job.slices * (part + 1) / parts;
  shared.ring.init(job);

  typename Ring::Place place;
  if (uniform(warp()) >= Ring::warps) {
    produce(shared.ring, place, job, corner, first, end);
    sync_cluster_relaxed();  // All threads must take part in the two barriers of add_parts.
    sync_cluster_relaxed();
    return;
  }
  GroupSums group(shared.ring);
  consume(shared.ring, place, job, group, end - first, [] {});
  if (!add_parts(shared.ring, group, part, parts)) return;
  Results<Ring> results(shared, job);
  results.take(group, corner);
  results.store();
  wait_for_tma_stores<0>();
}

template <class Ring>
HopperKernel split_k_kernel(unsigned parts) {
  return {matmul_split_k<Ring>, threads_with_producers<Ring>, sizeof(RingAndOutput<Ring>), parts};
}
