// Step 9, for Hopper: clusters of two blocks. Their tiles lie one below the other, so they need the
// same rows of B. Each block loads half of these rows, and the TMA delivers them to both blocks
// (multicast). For tiles of 128 x 256, this saves a third of the traffic from the L2.
#pragma once

#include "8_persistent.cuh"

template <unsigned Rows, unsigned Cols>
struct PairedRing : Ring<Rows, Cols> {
  using Single = Ring<Rows, Cols>;
  static constexpr unsigned blocks = 2;

  __device__ void load(unsigned slice, const TmaMatmul& job, Corner corner, unsigned first_k) {
    typename Single::Stage& stage = this->stages[slice % Single::count];
    Barrier& full = this->full[slice % Single::count];
    const unsigned my_half = blockIdx.x % blocks * (Cols / blocks);
    full.arrive_and_expect(sizeof stage);  // This includes the half that the other block loads.
    tma_load(stage.a[0], job.a, corner.row, first_k, full);
    tma_load_for_both(stage.b[my_half], job.b, corner.col + my_half, first_k, full);
  }

  // A producer overwrites the stage in both blocks, so it must wait for the consumers of both.
  __device__ void release(unsigned slice) {
    if (lane() < blocks) this->empty[slice % Single::count].arrive_in_block(lane());
  }
};

inline void launch_clusters(const Matmul& job) { launch_persistent<PairedRing<128, 256>>(job); }
