// Step 9, for Hopper: clusters of blocks whose tiles are neighbors. Two tiles that lie one below
// the other need the same rows of B. So each block loads half of these rows, and the TMA delivers
// them to both blocks (multicast). Tiles that lie side by side share the rows of A.
#pragma once

#include "8_persistent.cuh"

// The blocks of a cluster are numbered down and then across. A block's part of a slice must have a
// multiple of 8 rows, because the swizzle repeats after that many.
template <unsigned Rows, unsigned Cols>
struct ClusterRing : Ring<Rows, Cols> {
  using Single = Ring<Rows, Cols>;

  struct Loader : Single::Loader {
    __device__ Loader(const TmaMatmul& job, Corner corner, bool is_a)
        : Single::Loader(job, corner, is_a) {
      const Sharing& sharing = job.sharing;
      const unsigned y = blockIdx.x, x = blockIdx.y;  // This block's place in its cluster.
      const unsigned my_part = is_a ? x * job.a_box_rows : y * job.b_box_rows;
      this->row += my_part;
      this->row_in_stage += my_part;
      is_shared = (is_a ? sharing.across : sharing.down) > 1;
      receivers = is_a ? sharing.first_row << y : sharing.first_column << (x * sharing.down);
    }

    __device__ void load(Single& ring, unsigned stage, unsigned slice) const {
      if (!is_shared) return Single::Loader::load(ring, stage, slice);  // That is faster.
      ring.full[stage].arrive_and_expect(this->bytes);  // This includes the other blocks' parts.
      tma_load_for(receivers, ring.stages[stage][this->row_in_stage], this->matrix, this->row,
                   slice * depth, ring.full[stage]);
    }

    bool is_shared;
    unsigned receivers;
  };

  // A producer overwrites the stage in other blocks too, so it must wait for their consumers.
  __device__ void release(unsigned stage, const TmaMatmul& job) {
    if (lane() < job.sharing.blocks()) this->empty[stage].arrive_in_block(lane());
    __syncwarp();
  }
};

inline void launch_clusters(const Matmul& job) {
  const Sharing pairs(2, 1);
  static const HopperKernel kernel = persistent_kernel<ClusterRing<128, 256>>(pairs);
  kernel.launch_at_most_a_wave(tile_count(job, 2 * 128, 256), with_boxes(job, 128, 256, pairs));
}
