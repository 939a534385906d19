// The stages of steps 6 and later, for a tile of Rows x Cols. Slices are numbered in the order in
// which the block loads them, and they go around the stages.
#pragma once

#include "hopper_launch.cuh"

template <unsigned Rows, unsigned Cols>
struct alignas(1024) Ring {
  static constexpr unsigned rows = Rows, cols = Cols;
  static constexpr unsigned warps = Rows / 16;  // Each has 16 rows of the sums.
  static constexpr unsigned blocks = 1;         // That load together. Step 9 has two.

  struct Stage {
    Chunk a[Rows][Swizzled::chunks_per_row], b[Cols][Swizzled::chunks_per_row];
  };
  // A block can have 227 KiB of shared memory. Step 8 needs 32 KiB for its output.
  static constexpr unsigned count = (192 << 10) / sizeof(Stage);

  Stage stages[count];
  Barrier full[count];   // A phase ends when a slice has arrived in that stage.
  Barrier empty[count];  // A phase ends when all warps have finished that slice.

  __device__ void init(unsigned arrivals_to_empty) {
    if (threadIdx.x < count) {
      full[threadIdx.x].init(1);
      empty[threadIdx.x].init(arrivals_to_empty);
    }
    fence_before_tma();
    __syncthreads();
  }

  // One thread calls this.
  __device__ void load(unsigned slice, const TmaMatmul& job, Corner corner, unsigned first_k) {
    const unsigned stage = slice % count;
    full[stage].arrive_and_expect(sizeof(Stage));
    tma_load(stages[stage].a[0], job.a, corner.row, first_k, full[stage]);
    tma_load(stages[stage].b[0], job.b, corner.col, first_k, full[stage]);
  }

  __device__ const Stage& wait_until_full(unsigned slice) {
    full[slice % count].wait(slice / count);
    return stages[slice % count];
  }

  // Each warp says that it has finished a slice.
  __device__ void release(unsigned slice) {
    if (lane() == 0) empty[slice % count].arrive();
  }

  // Waits until the warps have released the slice that this one replaces.
  __device__ void wait_until_empty(unsigned slice) { empty[slice % count].wait(slice / count - 1); }
};

inline std::size_t tile_count(const Matmul& job, unsigned rows, unsigned cols) {
  return std::size_t{stopwatch::blocks_for(job.m, rows)} * stopwatch::blocks_for(job.n, cols);
}
