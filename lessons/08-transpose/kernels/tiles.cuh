// What every step shares. A transpose is out[col][row] = in[row][col], for row-major matrices.
#pragma once

#include "timer.cuh"

// A block takes one square tile. It is 32 threads wide, so a warp is one row of threads.
constexpr unsigned tile = 32;
constexpr unsigned block_rows = 8;
const dim3 block_shape(32, block_rows);

struct Corner {
  std::size_t row, col;
};

// The grid has one dimension, because grid.y ends at 65,535 and a tall matrix has more tiles.
inline unsigned tiles_in(std::size_t rows, std::size_t cols, unsigned edge) {
  using stopwatch::blocks_for;
  return blocks_for(std::size_t{blocks_for(rows, edge)} * blocks_for(cols, edge), 1);
}

// Where this block's tile starts, when blocks are numbered along the input's rows.
__device__ inline Corner corner_across(std::size_t cols) {
  const auto tiles_across = static_cast<unsigned>((cols + tile - 1) / tile);
  return {std::size_t{blockIdx.x / tiles_across} * tile,
          std::size_t{blockIdx.x % tiles_across} * tile};
}
