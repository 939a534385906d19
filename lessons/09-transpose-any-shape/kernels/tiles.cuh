// The kernel for matrices with two long sides, and the order in which its blocks run.
#pragma once

#include <algorithm>

#include "pieces.cuh"

namespace any_shape {

// The input is cut into bands of rows and strips of columns. Blocks run across a group of strips,
// band after band, and then take the next group. Groups of one strip are lesson 08's order.
struct Order {
  Order(unsigned bands, unsigned strips, unsigned most_in_group) {
    const unsigned wanted = std::min(pieces_in(strips, most_in_group), 65'535U);  // grid.y's limit.
    in_group = pieces_in(strips, wanted);
    grid = dim3(bands * in_group, pieces_in(strips, in_group));
  }

  [[nodiscard]] __device__ unsigned band() const { return blockIdx.x / in_group; }
  [[nodiscard]] __device__ unsigned strip() const {
    return blockIdx.y * in_group + blockIdx.x % in_group;
  }

  unsigned in_group;
  dim3 grid;
};

constexpr unsigned tile_width = turns * sector;

// With Reach 0 this moves data as lesson 08's did. With Reach 8 it loads eight more rows, and every
// piece that it writes starts on a sector.
template <unsigned Height, unsigned Reach>
__global__ void __launch_bounds__(tile_width / turns * Height)
    transpose_tiles(const float* in, float* out, std::size_t rows, std::size_t cols, Order order) {
  __shared__ float staged[Reach + Height][tile_width + 1];
  const std::size_t col = std::size_t{order.strip()} * tile_width;
  if (col >= cols) return;  // The last group can be short of strips.
  const auto width = static_cast<unsigned>(min(cols - col, std::size_t{tile_width}));
  const Band band = band_at(order.band(), Height, Reach, rows);

  constexpr unsigned step = Height / turns;  // The rows that the block loads at a time.
  const unsigned x = threadIdx.x % tile_width, y = threadIdx.x / tile_width;
  const float* from = in + (band.start + y) * cols + col + x;
  float held[(Reach + Height) / step] = {};
  for (unsigned k = 0; k < Reach + Height; k += step, from += step * cols) {
    if (y + k < band.count && x < width) held[k / step] = load_with_line(from);
  }
  for (unsigned k = 0; k < Reach + Height; k += step) staged[y + k][x] = held[k / step];
  __syncthreads();

  // A thread's output rows are 8 apart, so they all start at the same place in a sector.
  const unsigned i = threadIdx.x % Height, c = threadIdx.x / Height;
  float* piece = out + (col + c) * rows + band.start;
  const unsigned r = Reach == 0 ? i : band.shifted(i, piece);
  if (r >= band.count) return;
  for (unsigned k = 0; k < tile_width; k += sector, piece += sector * rows) {
    if (c + k < width) piece[r] = staged[r][c + k];
  }
}

template <unsigned Height, unsigned Reach>
void launch_tiles(const Job& job, unsigned most_in_group) {
  const Order order(bands_in(job.rows, Height, Reach), pieces_in(job.cols, tile_width),
                    most_in_group);
  transpose_tiles<Height, Reach><<<order.grid, Height * tile_width / turns, 0, job.stream>>>(
      job.in, job.out, job.rows, job.cols, order);
}

}  // namespace any_shape
