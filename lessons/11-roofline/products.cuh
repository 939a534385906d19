// C = A B in fp32, at any size. Each step uses every number that it loads more often.
#pragma once

#include "stopwatch.cuh"

// Stored row after row. It is zero beyond its edges, so a tile may overhang them.
struct Matrix {
  float* data;
  std::size_t rows, cols;

  [[nodiscard]] __device__ float at(std::size_t row, std::size_t col) const {
    return row < rows && col < cols ? data[row * cols + col] : 0;
  }
  __device__ void set(std::size_t row, std::size_t col, float value) const {
    if (row < rows && col < cols) data[row * cols + col] = value;
  }
};

struct Corner {
  std::size_t row, col;
};

// Where this block's square tile of C starts. The grid has one dimension, as in lesson 08.
__device__ inline Corner corner_of(Matrix c, unsigned side) {
  const auto across = static_cast<unsigned>((c.cols + side - 1) / side);
  return {std::size_t{blockIdx.x / across} * side, std::size_t{blockIdx.x % across} * side};
}

inline unsigned tiles_of(Matrix c, unsigned side) {
  return stopwatch::tiles_for(c.rows, c.cols, side);
}

constexpr unsigned tile = 32;

// Two loads from global memory for each multiply-add.
__global__ void one_per_thread(Matrix a, Matrix b, Matrix c) {
  const Corner corner = corner_of(c, tile);
  const std::size_t row = corner.row + threadIdx.y, col = corner.col + threadIdx.x;
  if (row >= c.rows || col >= c.cols) return;
  float sum = 0;
  for (std::size_t k = 0; k < a.cols; ++k)
    sum += a.data[row * a.cols + k] * b.data[k * b.cols + col];
  c.set(row, col, sum);
}

inline void launch_one_per_thread(Matrix a, Matrix b, Matrix c) {
  one_per_thread<<<tiles_of(c, tile), dim3(tile, tile)>>>(a, b, c);
}

// The block loads a tile of A and one of B together, and each number then serves 32 threads.
// That still leaves two loads for each multiply-add, from shared memory.
__global__ void shared_tiles(Matrix a, Matrix b, Matrix c) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const Corner corner = corner_of(c, tile);
  const unsigned x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (std::size_t first = 0; first < a.cols; first += tile) {
    a_tile[y][x] = a.at(corner.row + y, first + x);
    b_tile[y][x] = b.at(first + y, corner.col + x);
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // Nobody may overwrite the tiles while others still read them.
  }
  c.set(corner.row + y, corner.col + x, sum);
}

inline void launch_shared_tiles(Matrix a, Matrix b, Matrix c) {
  shared_tiles<<<tiles_of(c, tile), dim3(tile, tile)>>>(a, b, c);
}
