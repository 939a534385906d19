// A kernel for matrices with two long sides, whose input rows are misaligned. It works like that of
// step 2, but its tiles are high and narrow, and the blocks go down within a band of rows. So they
// store long pieces of each output row, while the L2 cache keeps the input for the next column.
#pragma once

#include <algorithm>

#include "helpers.cuh"

namespace any_shape {

constexpr unsigned huge_height = 256, huge_width = 32, huge_threads = 1024;

// blockIdx.y is the band, which has `band` rows of tiles.
static __global__ void __launch_bounds__(huge_threads)
    transpose_huge_tiles(const float* in, float* out, std::size_t rows, std::size_t cols,
                         unsigned tile_rows, unsigned band) {
  constexpr unsigned step = huge_threads / huge_width, loads = huge_height / step + 1;
  __shared__ float tile[loads * step][huge_width + 1];
  const unsigned tile_row = blockIdx.y * band + blockIdx.x % band;
  if (tile_row >= tile_rows) return;  // The last band can be lower than the others.
  const std::size_t col = std::size_t{blockIdx.x / band} * huge_width;
  const auto width = static_cast<unsigned>(min(cols - col, std::size_t{huge_width}));
  const InputRows loaded = input_rows(tile_row, huge_height, sector_floats, rows);

  const unsigned x = threadIdx.x % huge_width, y = threadIdx.x / huge_width;
  const float* from = in + (loaded.first + y) * cols + col + x;
  float values[loads] = {};
  for (unsigned k = 0; k < loads; ++k, from += step * cols) {
    if (y + k * step < loaded.count && x < width) values[k] = load_with_prefetch<256>(from);
  }
  for (unsigned k = 0; k < loads; ++k) tile[y + k * step][x] = values[k];
  __syncthreads();

  constexpr unsigned segments = huge_threads / huge_height;  // The block stores these at once.
  const unsigned i = threadIdx.x % huge_height, c = threadIdx.x / huge_height;
  float* to = out + (col + c) * rows + loaded.first;
  for (unsigned k = 0; k < huge_width; k += segments, to += segments * rows) {
    const unsigned r = loaded.extra + i - misalignment(to, sector_floats);
    if (r < loaded.count && c + k < width) to[r] = tile[r][c + k];
  }
}

inline void launch_huge_tiles(const Job& job, std::size_t l2_bytes) {
  // The prefetched input of a band, 256 bytes per row, gets about a ninth of the L2 cache.
  const unsigned highest_band = ceil_div(l2_bytes, std::size_t{9} * 256 * huge_height);
  const unsigned tile_rows = count_tile_rows(job.rows, huge_height, sector_floats);
  const unsigned bands = std::min(ceil_div(tile_rows, highest_band), 65'535U);
  const unsigned band = ceil_div(tile_rows, bands);
  transpose_huge_tiles<<<dim3(band * ceil_div(job.cols, huge_width), bands), huge_threads, 0,
                         job.stream>>>(job.in, job.out, job.rows, job.cols, tile_rows, band);
}

}  // namespace any_shape
