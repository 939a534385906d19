// Step 2: aligned stores. This is step 1 with two changes. A block also loads the 8 rows above its
// tile, and it shifts each segment that it stores to a sector boundary.
#pragma once

#include "tiles.cuh"

namespace any_shape {

template <unsigned Height>
__global__ void __launch_bounds__(tile_threads(Height))
    transpose_aligned_stores(const float* in, float* out, std::size_t rows, std::size_t cols,
                             BlockOrder order) {
  constexpr unsigned loaded_rows = sector_floats + Height;
  __shared__ float tile[loaded_rows][tile_width + 1];
  const std::size_t col = std::size_t{order.tile_col()} * tile_width;
  if (col >= cols) return;  // The last group can have fewer columns than the others.
  const auto width = static_cast<unsigned>(min(cols - col, std::size_t{tile_width}));
  const InputRows loaded = input_rows(order.tile_row(), Height, sector_floats, rows);

  constexpr unsigned step = Height / floats_per_thread;  // The block loads this many rows at once.
  const unsigned x = threadIdx.x % tile_width, y = threadIdx.x / tile_width;
  const float* from = in + (loaded.first + y) * cols + col + x;
  float values[loaded_rows / step] = {};
  for (unsigned k = 0; k < loaded_rows; k += step, from += step * cols) {
    if (y + k < loaded.count && x < width) values[k / step] = load_with_prefetch(from);
  }
  for (unsigned k = 0; k < loaded_rows; k += step) tile[y + k][x] = values[k / step];
  __syncthreads();

  // listing: stores
  // This thread stores float i of the segments that come from the tile's columns c, c + 8, ...
  // Their output rows are 8 rows apart, so they all have the same misalignment.
  const unsigned i = threadIdx.x % Height, c = threadIdx.x / Height;
  float* to = out + (col + c) * rows + loaded.first;  // to[r] is the place for tile[r][c].
  const unsigned shift = misalignment(to, sector_floats);
  const unsigned r = loaded.extra + i - shift;
  if (r >= loaded.count) return;  // Outside the matrix. (A negative r wraps to a large number.)
  for (unsigned k = 0; k < tile_width; k += sector_floats, to += sector_floats * rows) {
    if (c + k < width) to[r] = tile[r][c + k];
  }
  // end of listing
}

template <unsigned Height>
void launch_aligned_stores_in_groups(const Job& job, unsigned max_group_cols) {
  const unsigned tile_rows = count_tile_rows(job.rows, Height, sector_floats);
  const BlockOrder order(tile_rows, ceil_div(job.cols, tile_width), max_group_cols);
  transpose_aligned_stores<Height><<<order.grid, tile_threads(Height), 0, job.stream>>>(
      job.in, job.out, job.rows, job.cols, order);
}

inline void launch_aligned_stores(const Job& job) {
  launch_aligned_stores_in_groups<tile_height>(job, down_first);
}

}  // namespace any_shape
