// A kernel for large matrices with up to a few hundred columns. It works like that of step 2,
// but its tiles are twice as high, so it stores longer segments.
#pragma once

#include "tiles.cuh"

namespace any_shape {

constexpr unsigned long_height = 128;
constexpr unsigned long_threads = 256;  // 8 warps, with 32 floats per thread.

// Reorders each 4096 rows of tiles as 0, 2048, 1, 2049, ... Without this, all running blocks store
// near the same position of each output row. That is slower if the row length is a power of two.
__device__ inline unsigned interleaved(unsigned tile_row, unsigned tile_rows) {
  const unsigned k = tile_row % 4096, first = tile_row - k;
  const unsigned group = min(tile_rows - first, 4096U);
  if (group <= 4096 / 8 * 7) return tile_row;  // The last group gains only if it is almost full.
  return first + k % 2 * ((group + 1) / 2) + k / 2;
}

// The blocks go across the whole matrix before they go down.
template <unsigned ExtraRows>
__global__ void __launch_bounds__(long_threads)
    transpose_long_tiles(const float* in, float* out, std::size_t rows, unsigned cols,
                         unsigned tile_rows, unsigned tile_cols) {
  __shared__ float tile[ExtraRows + long_height][tile_width + 1];
  const unsigned tile_row = interleaved(blockIdx.x / tile_cols, tile_rows);
  const InputRows loaded = input_rows(tile_row, long_height, ExtraRows, rows);
  const unsigned col = blockIdx.x % tile_cols * tile_width, width = min(cols - col, tile_width);

  constexpr unsigned step = long_threads / tile_width;
  const unsigned x = threadIdx.x % tile_width, y = threadIdx.x / tile_width;
  const float* from = in + (loaded.first + y) * cols + col + x;
  float values[(ExtraRows + long_height) / step] = {};
  for (unsigned k = 0; k < ExtraRows + long_height; k += step, from += std::size_t{step} * cols) {
    if (y + k < loaded.count && x < width) values[k / step] = load_with_prefetch(from);
  }
  for (unsigned k = 0; k < ExtraRows + long_height; k += step) tile[y + k][x] = values[k / step];
  __syncthreads();

  // listing: stores
  // Warp c stores the whole segments that come from the tile's columns c, c + 8, ...
  const unsigned lane = threadIdx.x % line_floats, c = threadIdx.x / line_floats;
  float* to = out + (col + c) * rows + loaded.first;
  const unsigned shift = ExtraRows == 0 ? 0 : misalignment(to, sector_floats);
  for (unsigned k = 0; k < tile_width; k += sector_floats, to += sector_floats * rows) {
    for (unsigned i = 0; i < long_height; i += line_floats) {
      const unsigned r = loaded.extra + i + lane - shift;
      if (c + k < width && r < loaded.count) to[r] = tile[r][c + k];
    }
  }
  // end of listing
}

inline void launch_long_tiles(const Job& job) {
  const bool aligned = output_rows_aligned(job);
  const unsigned tile_rows = count_tile_rows(job.rows, long_height, aligned ? 0 : sector_floats);
  const unsigned tile_cols = ceil_div(job.cols, tile_width);
  const auto kernel = aligned ? transpose_long_tiles<0> : transpose_long_tiles<sector_floats>;
  kernel<<<tile_rows * tile_cols, long_threads, 0, job.stream>>>(job.in, job.out, job.rows,
                                                                 job.cols, tile_rows, tile_cols);
}

}  // namespace any_shape
