// The stages of steps 6 and later, for a tile of Rows x Cols. The slices go around the stages.
#pragma once

#include "hopper_launch.cuh"

constexpr unsigned shared_bytes_per_block = 226 << 10;  // The limit, less 1 KiB for the barriers.

// 16 x 64 results on their way to global memory. From step 8 on, each warp needs at least one.
using OutputBox = Chunk[16 * Swizzled::chunks_per_row];

template <unsigned Rows, unsigned Cols>
struct alignas(1024) Ring {
  static constexpr unsigned rows = Rows, cols = Cols;
  static constexpr unsigned warps = Rows / 16;  // Each has 16 rows of the sums.

  using Stage = Chunk[Rows + Cols][Swizzled::chunks_per_row];  // A's rows, and then B's.
  static constexpr unsigned count = std::min<std::size_t>(
      8, (shared_bytes_per_block - warps * sizeof(OutputBox)) / sizeof(Stage));

  Stage stages[count];
  Barrier full[count];   // A phase ends when a slice has arrived in that stage.
  Barrier empty[count];  // A phase ends when all warps have finished that slice.

  // Where a warp is in the ring. Each round is one phase of the barriers.
  struct Place {
    unsigned stage = 0, round = 0;
    __device__ void advance() {
      if (++stage < count) return;
      stage = 0;
      ++round;
    }
  };

  __device__ void init(const TmaMatmul& job) {
    if (uniform(warp()) == 1 && is_elected()) {
      prefetch(job.a);
      prefetch(job.b);
      prefetch(job.c);
    }
    if (uniform(warp()) == 0 && is_elected()) {
      for (Barrier& barrier : full) barrier.init(2);  // For A and for B.
      for (Barrier& barrier : empty) barrier.init(job.sharing.blocks() * warps);
      fence_before_tma();
    }
    __syncthreads();
  }

  // Loads the slices of either A or B for one tile. One thread calls `load`.
  struct Loader {
    __device__ Loader(const TmaMatmul& job, Corner corner, bool is_a)
        : matrix(is_a ? job.a : job.b),
          row(is_a ? corner.row : corner.col),
          row_in_stage(is_a ? 0 : Rows),
          bytes((is_a ? Rows : Cols) * depth * sizeof(Number)) {}

    __device__ void load(Ring& ring, unsigned stage, unsigned slice) const {
      ring.full[stage].arrive_and_expect(bytes);
      tma_load(ring.stages[stage][row_in_stage], matrix, row, slice * depth, ring.full[stage]);
    }

    const TensorMap& matrix;
    unsigned row, row_in_stage, bytes;
  };

  __device__ void wait_until_full(Place place) { full[place.stage].wait(place.round); }

  // Each warp says that it has finished the slice in this stage.
  __device__ void release(unsigned stage, const TmaMatmul& /*job*/) {
    if (lane() == 0) empty[stage].arrive();
    __syncwarp();
  }

  __device__ void wait_until_empty(Place place) { empty[place.stage].wait(place.round - 1); }
};

// The TMA is slow for rows outside a matrix. So a tile that would cross an edge moves back, and
// overlaps its neighbor. Both compute and store the same values there.
template <class Ring>
__device__ Corner moved_inside(Corner corner, const Matmul& job) {
  const auto move = [](unsigned first, unsigned length, unsigned side) {
    return min(first, max(side, length) - length);
  };
  return {move(corner.row, Ring::rows, job.m), move(corner.col, Ring::cols, job.n)};
}
