// How steps 8 and later store their results: through shared memory, and from there with the TMA.
#pragma once

#include "6_wgmma.cuh"

template <class Ring>
struct RingAndOutput {
  // The output gets the memory that the ring leaves, but not more than a whole tile needs.
  static constexpr unsigned boxes_per_warp = std::min<std::size_t>(
      (shared_bytes_per_block - sizeof(Ring::stages)) / (Ring::warps * sizeof(OutputBox)),
      (Ring::cols + depth - 1) / depth);
  Ring ring;
  OutputBox output[Ring::warps][boxes_per_warp];
};

// A warp's 16 rows of a finished tile. As bf16, they take half as many registers as the sums.
template <class Ring>
class Results {
 public:
  __device__ Results(RingAndOutput<Ring>& shared, const TmaMatmul& job)
      : output_(shared.output[uniform(warp())]), job_(job) {}

  __device__ void take(const GroupSums<Ring>& group, Corner corner) {
    row_ = corner.row + uniform(warp()) * 16;
    col_ = corner.col;
    next_box_ = 0;
#pragma unroll
    for (unsigned i = 0; i < Ring::cols / 4; ++i) {
      const float* two = &group.sums[i / 2][i % 2 * 2];
      const __nv_bfloat162 pair = __floats2bfloat162_rn(two[0], two[1]);
      pairs_[i / 4][i % 4] = reinterpret_cast<const unsigned&>(pair);
    }
  }

  // Stores up to this many of the boxes that are left.
  __device__ void store(unsigned count = boxes) {
    if (next_box_ >= boxes) return;
#pragma unroll
    for (unsigned box = 0; box < boxes; ++box) {  // An index of registers must be a constant.
      // If the columns are not a multiple of 64, the last box overlaps the one before it.
      const unsigned col = min(box * depth, Ring::cols - depth);
      if (box >= next_box_ && box < next_box_ + count) store_box(col);
    }
    next_box_ += count;
  }

 private:
  static constexpr unsigned boxes = (Ring::cols + depth - 1) / depth;
  static constexpr unsigned buffers = RingAndOutput<Ring>::boxes_per_warp;

  __device__ __forceinline__ void store_box(unsigned col) {
    Chunk* box = output_[stores_++ % buffers];
    wait_for_tma_stores<buffers - 1>();
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < depth / 16; ++i) {
      if (job_.is_transposed) {  // The box then has 64 rows of two chunks.
        const unsigned row = 16 * i + lane() / 16 * 8 + lane() % 8;
        stmatrix_transposed(&box[2 * row + lane() / 8 % 2], pairs_[col / 16 + i]);
      } else {
        stmatrix(&box[Swizzled::index(lane() % 16, 2 * i + lane() / 16)], pairs_[col / 16 + i]);
      }
    }
    fence_before_tma();
    __syncwarp();
    const uint2 at = job_.is_transposed ? uint2{col_ + col, row_} : uint2{row_, col_ + col};
    if (is_elected()) tma_store(job_.c, at.x, at.y, box);
  }

  OutputBox* output_;
  const TmaMatmul& job_;
  unsigned pairs_[Ring::cols / 16][4];  // Four fragments of 8 x 8, for each 16 columns.
  unsigned row_ = 0, col_ = 0, next_box_ = boxes, stores_ = 0;
};
