// Helpers for all steps of the fp32 matrix multiplication C (m x n) = A (m x k) times B (k x n).
#pragma once

#include "timer.cuh"

using stopwatch::tiles_for;

// A view of a row-major input. Elements outside it are zero, so a tile may extend past its edges.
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

// The first row and column of this block's tile of C. The grid is one-dimensional (lesson 08).
__device__ inline Corner corner_of(std::size_t n, unsigned side) {
  const auto across = static_cast<unsigned>((n + side - 1) / side);
  return {std::size_t{blockIdx.x / across} * side, std::size_t{blockIdx.x % across} * side};
}

constexpr unsigned tile = 32;  // In steps 1 and 2, a block has 32 x 32 threads.
