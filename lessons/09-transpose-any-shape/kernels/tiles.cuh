// What steps 1 to 3 all use: the size of a tile, and the order of the blocks.
#pragma once

#include <algorithm>

#include "helpers.cuh"

namespace any_shape {

// Assigns a tile to each block. The columns of tiles are divided into groups. Within a group, the
// blocks go from left to right and then down. Groups of one column go down, as in lesson 08.
struct BlockOrder {
  BlockOrder(unsigned tile_rows, unsigned tile_cols, unsigned max_group_cols) {
    constexpr unsigned max_grid_y = 65'535;
    const unsigned groups = std::min(ceil_div(tile_cols, max_group_cols), max_grid_y);
    group_cols = ceil_div(tile_cols, groups);
    grid = dim3(tile_rows * group_cols, ceil_div(tile_cols, group_cols));
  }

  [[nodiscard]] __device__ unsigned tile_row() const { return blockIdx.x / group_cols; }
  [[nodiscard]] __device__ unsigned tile_col() const {
    return blockIdx.y * group_cols + blockIdx.x % group_cols;
  }

  unsigned group_cols;
  dim3 grid;
};
constexpr unsigned down_first = 1;  // The max_group_cols for lesson 08's order.

constexpr unsigned tile_width = floats_per_thread * sector_floats;  // 64 columns.
constexpr unsigned tile_height = 64;  // Step 6 also uses half of this, so a kernel takes a Height.

__host__ __device__ constexpr unsigned tile_threads(unsigned height) {
  return height * tile_width / floats_per_thread;
}

}  // namespace any_shape
