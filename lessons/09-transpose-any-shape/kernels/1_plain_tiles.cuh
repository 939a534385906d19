// Step 1: plain tiles. This is lesson 08's tuned kernel, with a hint for the L2 cache on its loads.
#pragma once

#include "tiles.cuh"

namespace any_shape {

template <unsigned Height>
__global__ void __launch_bounds__(tile_threads(Height))
    transpose_plain_tiles(const float* in, float* out, std::size_t rows, std::size_t cols,
                          BlockOrder order) {
  __shared__ float tile[Height][tile_width + 1];
  const std::size_t col = std::size_t{order.tile_col()} * tile_width;
  if (col >= cols) return;  // The last group can have fewer columns than the others.
  const auto width = static_cast<unsigned>(min(cols - col, std::size_t{tile_width}));
  const InputRows loaded = input_rows(order.tile_row(), Height, 0, rows);

  constexpr unsigned step = Height / floats_per_thread;  // The block loads this many rows at once.
  const unsigned x = threadIdx.x % tile_width, y = threadIdx.x / tile_width;
  const float* from = in + (loaded.first + y) * cols + col + x;
  float values[Height / step] = {};
  for (unsigned k = 0; k < Height; k += step, from += step * cols) {
    if (y + k < loaded.count && x < width) values[k / step] = load_with_prefetch(from);
  }
  for (unsigned k = 0; k < Height; k += step) tile[y + k][x] = values[k / step];
  __syncthreads();

  // This thread stores float r of the segments that come from the tile's columns c, c + 8, ...
  const unsigned r = threadIdx.x % Height, c = threadIdx.x / Height;
  float* to = out + (col + c) * rows + loaded.first;  // to[r] is the place for tile[r][c].
  if (r >= loaded.count) return;
  for (unsigned k = 0; k < tile_width; k += sector_floats, to += sector_floats * rows) {
    if (c + k < width) to[r] = tile[r][c + k];
  }
}

template <unsigned Height>
void launch_plain_tiles_in_groups(const Job& job, unsigned max_group_cols) {
  const unsigned tile_rows = ceil_div(job.rows, Height);
  const BlockOrder order(tile_rows, ceil_div(job.cols, tile_width), max_group_cols);
  transpose_plain_tiles<Height><<<order.grid, tile_threads(Height), 0, job.stream>>>(
      job.in, job.out, job.rows, job.cols, order);
}

inline void launch_plain_tiles(const Job& job) {
  launch_plain_tiles_in_groups<tile_height>(job, down_first);
}

}  // namespace any_shape
