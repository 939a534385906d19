// Code that all steps use. A transpose is out[col][row] = in[row][col], for row-major matrices.
#pragma once

#include "timer.cuh"

// Each block moves one square tile. A block is 32 threads wide, so a warp is one row of threads.
constexpr unsigned tile = 32;
constexpr unsigned block_rows = 8;
const dim3 block_shape(32, block_rows);

struct Corner {
  std::size_t row, col;
};

// The size of the grid. It is one-dimensional, because grid.y is limited to 65,535 and a tall
// matrix can have more rows of tiles than that.
inline unsigned tile_count(std::size_t rows, std::size_t cols, unsigned edge) {
  using stopwatch::blocks_for;
  return blocks_for(std::size_t{blocks_for(rows, edge)} * blocks_for(cols, edge), 1);
}

// The first row and column of this block's tile. Blocks are numbered along the input's rows.
__device__ inline Corner tile_corner(std::size_t cols) {
  const auto tiles_across = static_cast<unsigned>((cols + tile - 1) / tile);
  return {std::size_t{blockIdx.x / tiles_across} * tile,
          std::size_t{blockIdx.x % tiles_across} * tile};
}
