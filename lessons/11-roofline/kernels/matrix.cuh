// What every step of the matrix multiplication shares. C (m x n) = A (m x k) times B (k x n), in
// fp32.
#pragma once

#include "timer.cuh"

// A view of a row-major input. It is zero beyond its edges, so a tile may overhang them.
struct Matrix {
  const float* data;
  std::size_t rows, cols;

  [[nodiscard]] __device__ float at(std::size_t row, std::size_t col) const {
    return row < rows && col < cols ? data[row * cols + col] : 0;
  }
};

struct Corner {
  std::size_t row, col;
};

// Where this block's square tile of C starts. The grid has one dimension, as in lesson 08.
__device__ inline Corner corner_of(std::size_t n, unsigned side) {
  const auto across = static_cast<unsigned>((n + side - 1) / side);
  return {std::size_t{blockIdx.x / across} * side, std::size_t{blockIdx.x % across} * side};
}

inline unsigned tiles_of(std::size_t m, std::size_t n, unsigned side) {
  using stopwatch::blocks_for;
  return blocks_for(std::size_t{blocks_for(m, side)} * blocks_for(n, side), 1);
}

constexpr unsigned tile = 32;
