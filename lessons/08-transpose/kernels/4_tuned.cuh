// Step 4: more bytes in flight, and a better order of the blocks.
#pragma once

#include "tiles.cuh"

constexpr unsigned big_tile = 64;

// The padded kernel with more bytes in flight: a larger tile, and all of a thread's loads issued
// before it uses one. Blocks are numbered down the input's columns, which is along the output's
// rows, so blocks that run together write next to one another.
__global__ void transpose_tuned(const float* __restrict__ in, float* __restrict__ out,
                                std::size_t rows, std::size_t cols) {
  __shared__ float staged[big_tile][big_tile + 1];
  const auto tiles_down = static_cast<unsigned>((rows + big_tile - 1) / big_tile);
  const std::size_t row = std::size_t{blockIdx.x % tiles_down} * big_tile;
  const std::size_t col = std::size_t{blockIdx.x / tiles_down} * big_tile;

  // The 64-bit arithmetic is done once. That saves registers, which raises the occupancy.
  const auto height = static_cast<unsigned>(min(rows - row, std::size_t{big_tile}));
  const auto width = static_cast<unsigned>(min(cols - col, std::size_t{big_tile}));
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const std::size_t from = (row + y) * cols + col + x;
  const std::size_t to = (col + y) * rows + row + x;

  float held[big_tile / block_rows] = {};
  for (unsigned k = 0; k < big_tile; k += block_rows) {
    if (y + k < height && x < width) held[k / block_rows] = in[from + k * cols];
  }
  for (unsigned k = 0; k < big_tile; k += block_rows) staged[y + k][x] = held[k / block_rows];
  __syncthreads();
  for (unsigned k = 0; k < big_tile; k += block_rows) {
    if (x < height && y + k < width) out[to + k * rows] = staged[x][y + k];
  }
}

inline void launch_tuned(const float* in, float* out, std::size_t rows, std::size_t cols) {
  transpose_tuned<<<tiles_in(rows, cols, big_tile), dim3(big_tile, block_rows)>>>(in, out, rows,
                                                                                  cols);
}
