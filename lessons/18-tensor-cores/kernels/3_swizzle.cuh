// Step 3: the kernel of step 2, with a layout that has no bank conflicts.
#pragma once

#include "2_mma.cuh"

// ldmatrix reads the same chunk of 8 rows at once. The XOR moves that chunk to a different place in
// each of these rows, so together they use all 32 banks.
struct Swizzled {
  static constexpr unsigned chunks_per_row = 8, size = tile * chunks_per_row;
  static __device__ unsigned index(unsigned row, unsigned chunk) {
    return row * chunks_per_row + (chunk ^ (row % 8));
  }
};

constexpr auto launch_swizzle = launch_with_layout<Swizzled>;
