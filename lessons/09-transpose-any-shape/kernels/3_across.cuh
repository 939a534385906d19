// Step 3: reordered blocks. The blocks go across the matrix before they go down. Two tiles that
// share cache lines are then loaded at about the same time, while those lines are in the L2 cache.
#pragma once

#include "2_whole_sectors.cuh"

namespace any_shape {

constexpr unsigned wide_group_cols = 128;  // In columns of tiles. This was fastest on an H100.

// The kernel is that of step 2. Only the tile that BlockOrder gives to each block changes:
//   down_first   0 3 6      wide_group_cols   0 1 2
//                1 4 7                        3 4 5
//                2 5 8                        6 7 8
inline void launch_reordered_blocks(const Job& job) {
  launch_aligned_stores_in_groups<tile_height>(job, wide_group_cols);
}

// Going down one column of tiles at a time is fastest, with one exception. If a column is long, a
// cache line that it shares is evicted before the next column needs it.
inline unsigned choose_group_cols(const Job& job, std::size_t l2_bytes) {
  const bool lines_shared = job.cols % line_floats != 0 || misalignment(job.in, line_floats) != 0;
  const std::size_t column_bytes = 2 * job.rows * tile_width * sizeof(float);
  return lines_shared && column_bytes > l2_bytes / 5 ? wide_group_cols : down_first;
}

}  // namespace any_shape
