// Step 3: reordered blocks. The blocks go across the matrix before they go down. Two tiles that
// share cache lines are then loaded at about the same time, while those lines are in the L2 cache.
#pragma once

#include "tiles.cuh"

namespace any_shape {

constexpr unsigned wide_group_cols = 128;  // In columns of tiles. This was fastest on an H100.

inline void launch_reordered_blocks(const Job& job) {
  launch_tiles<64, sector_floats>(job, wide_group_cols);
}

}  // namespace any_shape
