// out[col][row] = in[row][col] for a row-major matrix of floats, one idea a step.
#pragma once

#include "stopwatch.cuh"

using stopwatch::Shape;

// A block takes one square tile. Its threads stand 32 across, so a warp is one row of threads.
constexpr unsigned tile = 32;
constexpr unsigned block_rows = 8;
const dim3 block_shape(32, block_rows);

struct Corner {
  std::size_t row, col;
};

// The grid has one dimension, because grid.y ends at 65,535 and a tall matrix has more tiles.
inline unsigned tiles_in(Shape shape, unsigned edge) {
  return stopwatch::tiles_for(shape.rows, shape.cols, edge);
}

// Where this block's tile starts, when blocks are numbered along the input's rows.
__device__ inline Corner corner_across(Shape shape) {
  const auto tiles_across = static_cast<unsigned>((shape.cols + tile - 1) / tile);
  return {std::size_t{blockIdx.x / tiles_across} * tile,
          std::size_t{blockIdx.x % tiles_across} * tile};
}

// No transpose at all: what these tiles reach when reads and writes both run along rows.
__global__ void copy(const float* __restrict__ in, float* __restrict__ out, Shape shape) {
  const Corner corner = corner_across(shape);
  for (unsigned k = 0; k < tile; k += block_rows) {
    const std::size_t row = corner.row + threadIdx.y + k, col = corner.col + threadIdx.x;
    if (row < shape.rows && col < shape.cols) {
      out[row * shape.cols + col] = in[row * shape.cols + col];
    }
  }
}

// One index changed. A warp still reads along a row, but now it writes down a column.
__global__ void naive(const float* __restrict__ in, float* __restrict__ out, Shape shape) {
  const Corner corner = corner_across(shape);
  for (unsigned k = 0; k < tile; k += block_rows) {
    const std::size_t row = corner.row + threadIdx.y + k, col = corner.col + threadIdx.x;
    if (row < shape.rows && col < shape.cols) {
      out[col * shape.rows + row] = in[row * shape.cols + col];
    }
  }
}

// The tile turns in shared memory, so both the reads and the writes run along rows.
// With Padding 0 a column of the tile lies in one bank; with Padding 1, in all 32.
template <unsigned Padding>
__global__ void through_shared(const float* __restrict__ in, float* __restrict__ out, Shape shape) {
  __shared__ float staged[tile][tile + Padding];
  const Corner corner = corner_across(shape);
  for (unsigned k = 0; k < tile; k += block_rows) {
    const unsigned x = threadIdx.x, y = threadIdx.y + k;
    const std::size_t row = corner.row + y, col = corner.col + x;
    if (row < shape.rows && col < shape.cols) staged[y][x] = in[row * shape.cols + col];
  }
  __syncthreads();  // Each thread goes on to read what others wrote.
  for (unsigned k = 0; k < tile; k += block_rows) {
    const unsigned x = threadIdx.x, y = threadIdx.y + k;
    const std::size_t row = corner.row + x, col = corner.col + y;
    if (row < shape.rows && col < shape.cols) out[col * shape.rows + row] = staged[x][y];
  }
}

constexpr unsigned big_tile = 64;

// The padded kernel with more bytes in flight: a larger tile, and all of a thread's loads issued
// before it uses one. Blocks are numbered down the input's columns, which is along the output's
// rows, so blocks that run together write next to one another.
__global__ void tuned(const float* __restrict__ in, float* __restrict__ out, Shape shape) {
  __shared__ float staged[big_tile][big_tile + 1];
  const auto tiles_down = static_cast<unsigned>((shape.rows + big_tile - 1) / big_tile);
  const std::size_t row = std::size_t{blockIdx.x % tiles_down} * big_tile;
  const std::size_t col = std::size_t{blockIdx.x / tiles_down} * big_tile;

  // The 64-bit arithmetic is done once. That saves registers, so more blocks fit on the card.
  const auto height = static_cast<unsigned>(min(shape.rows - row, std::size_t{big_tile}));
  const auto width = static_cast<unsigned>(min(shape.cols - col, std::size_t{big_tile}));
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const std::size_t from = (row + y) * shape.cols + col + x;
  const std::size_t to = (col + y) * shape.rows + row + x;

  float held[big_tile / block_rows] = {};
  for (unsigned k = 0; k < big_tile; k += block_rows) {
    if (y + k < height && x < width) held[k / block_rows] = in[from + k * shape.cols];
  }
  for (unsigned k = 0; k < big_tile; k += block_rows) staged[y + k][x] = held[k / block_rows];
  __syncthreads();
  for (unsigned k = 0; k < big_tile; k += block_rows) {
    if (x < height && y + k < width) out[to + k * shape.rows] = staged[x][y + k];
  }
}

inline void launch_copy(const float* in, float* out, Shape shape) {
  copy<<<tiles_in(shape, tile), block_shape>>>(in, out, shape);
}

inline void launch_naive(const float* in, float* out, Shape shape) {
  naive<<<tiles_in(shape, tile), block_shape>>>(in, out, shape);
}

template <unsigned Padding>
void launch_through_shared(const float* in, float* out, Shape shape) {
  through_shared<Padding><<<tiles_in(shape, tile), block_shape>>>(in, out, shape);
}

inline void launch_tuned(const float* in, float* out, Shape shape) {
  tuned<<<tiles_in(shape, big_tile), dim3(big_tile, block_rows)>>>(in, out, shape);
}
