// The GPU's side of the race: one thread for each element of c, in blocks of 16 x 16.
#pragma once

#include "cpu.hpp"
#include "stopwatch.cuh"

constexpr unsigned side = 16;

struct Cell {
  std::size_t row, col;
};

// Blocks are numbered along the rows in a grid of one dimension, as grid.y ends at 65,535.
__device__ inline Cell my_cell(Shape shape) {
  const auto across = static_cast<unsigned>((shape.cols + side - 1) / side);
  return {std::size_t{blockIdx.x / across} * side + threadIdx.y,
          std::size_t{blockIdx.x % across} * side + threadIdx.x};
}

inline unsigned blocks_over(Shape shape) {
  return stopwatch::tiles_for(shape.rows, shape.cols, side);
}

// Flat storage: one allocation and one copy for a matrix, and an index worked out from the row.
__global__ void add(const int* a, const int* b, int* c, Shape shape) {
  const auto [row, col] = my_cell(shape);
  const std::size_t i = row * shape.cols + col;
  if (row < shape.rows && col < shape.cols) c[i] = a[i] + b[i];
}

inline void launch_add(const int* a, const int* b, int* c, Shape shape) {
  add<<<blocks_over(shape), dim3(side, side)>>>(a, b, c, shape);
}

// The same through tables of rows. The tables, and every pointer in them, must be the GPU's.
__global__ void add_rows(int* const* a, int* const* b, int* const* c, Shape shape) {
  const auto [row, col] = my_cell(shape);
  if (row < shape.rows && col < shape.cols) c[row][col] = a[row][col] + b[row][col];
}

inline void launch_add_rows(int* const* a, int* const* b, int* const* c, Shape shape) {
  add_rows<<<blocks_over(shape), dim3(side, side)>>>(a, b, c, shape);
}

// A table on the GPU of where each row starts. Uploading a pointer does not upload what it points
// to, so this is right only if `matrix` is in the GPU's memory already.
inline stopwatch::DeviceArray<int*> row_table(int* matrix, Shape shape) {
  std::vector<int*> rows(shape.rows);
  for (std::size_t row = 0; row < shape.rows; ++row) rows[row] = matrix + row * shape.cols;
  return stopwatch::DeviceArray<int*>(rows);
}

__global__ void multiply(const int* a, const int* b, int* c, Shape shape) {
  const auto [row, col] = my_cell(shape);
  if (row >= shape.rows || col >= shape.cols) return;
  const std::size_t n = shape.cols;
  int sum = 0;
  for (std::size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

inline void launch_multiply(const int* a, const int* b, int* c, Shape shape) {
  multiply<<<blocks_over(shape), dim3(side, side)>>>(a, b, c, shape);
}

// The add's bytes, with as much work as you like.
__global__ void add_and_stir(const int* a, const int* b, int* c, Shape shape, int rounds) {
  const auto [row, col] = my_cell(shape);
  if (row >= shape.rows || col >= shape.cols) return;
  const std::size_t i = row * shape.cols + col;
  int value = a[i] + b[i];
  for (int round = 0; round < rounds; ++round) value = stir(value);
  c[i] = value;
}

inline void launch_add_and_stir(const int* a, const int* b, int* c, Shape shape, int rounds) {
  add_and_stir<<<blocks_over(shape), dim3(side, side)>>>(a, b, c, shape, rounds);
}
