// The kernel for matrices with many rows and many columns, and the order of its blocks.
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

constexpr unsigned tile_width = floats_per_thread * sector_floats;

// With ExtraRows = 0, this is the tuned kernel of lesson 08. With ExtraRows = 8, a block also loads
// the 8 rows above its tile, and shifts each segment that it stores to a sector boundary.
template <unsigned Height, unsigned ExtraRows>
__global__ void __launch_bounds__(tile_width / floats_per_thread * Height)
    transpose_tiles(const float* in, float* out, std::size_t rows, std::size_t cols,
                    BlockOrder order) {
  __shared__ float tile[ExtraRows + Height][tile_width + 1];
  const std::size_t col = std::size_t{order.tile_col()} * tile_width;
  if (col >= cols) return;  // The last group can have fewer columns than the others.
  const auto width = static_cast<unsigned>(min(cols - col, std::size_t{tile_width}));
  const InputRows loaded = input_rows(order.tile_row(), Height, ExtraRows, rows);

  constexpr unsigned step = Height / floats_per_thread;  // The block loads this many rows at once.
  const unsigned x = threadIdx.x % tile_width, y = threadIdx.x / tile_width;
  const float* from = in + (loaded.first + y) * cols + col + x;
  float values[(ExtraRows + Height) / step] = {};
  for (unsigned k = 0; k < ExtraRows + Height; k += step, from += step * cols) {
    if (y + k < loaded.count && x < width) values[k / step] = load_with_prefetch(from);
  }
  for (unsigned k = 0; k < ExtraRows + Height; k += step) tile[y + k][x] = values[k / step];
  __syncthreads();

  // listing: stores
  // This thread stores float i of the segments that come from the tile's columns c, c + 8, ...
  // Their output rows are 8 rows apart, so they all have the same misalignment.
  const unsigned i = threadIdx.x % Height, c = threadIdx.x / Height;
  float* to = out + (col + c) * rows + loaded.first;  // to[r] is the place for tile[r][c].
  const unsigned shift = ExtraRows == 0 ? 0 : misalignment(to, sector_floats);
  const unsigned r = loaded.extra + i - shift;
  if (r >= loaded.count) return;  // Outside the matrix. (A negative r wraps to a large number.)
  for (unsigned k = 0; k < tile_width; k += sector_floats, to += sector_floats * rows) {
    if (c + k < width) to[r] = tile[r][c + k];
  }
  // end of listing
}

template <unsigned Height, unsigned ExtraRows>
void launch_tiles(const Job& job, unsigned max_group_cols) {
  constexpr unsigned threads = Height * tile_width / floats_per_thread;
  const BlockOrder order(count_tile_rows(job.rows, Height, ExtraRows),
                         ceil_div(job.cols, tile_width), max_group_cols);
  transpose_tiles<Height, ExtraRows>
      <<<order.grid, threads, 0, job.stream>>>(job.in, job.out, job.rows, job.cols, order);
}

}  // namespace any_shape
