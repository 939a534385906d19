// What steps 3 and 4 share. A block of 16 x 16 threads makes a 128 x 128 tile of C, and each thread
// keeps 8 x 8 of its sums in registers.
#pragma once

#include "matrix.cuh"

constexpr unsigned big_tile = 128;
constexpr unsigned depth = 8;  // The columns of A, and rows of B, that are taken at a time.
constexpr unsigned block_side = big_tile / 8;
static_assert(4 * block_side * block_side == big_tile * depth,
              "A thread loads four of each slice.");
using Sums = float[8][8];

// A's slice lies on its side, so that a thread's numbers are neighbors in both. The padding ends
// the bank conflicts of turning it.
struct alignas(16) Slices {
  float a[depth][big_tile + 4];
  float b[depth][big_tile];
};

// Where in the tile a thread's i-th row or column lies: in two runs of four, half a tile apart.
// Each run is one 16-byte load, and neighboring threads' runs touch.
__device__ inline unsigned place(unsigned thread, unsigned i) {
  return i / 4 * (big_tile / 2) + 4 * thread + i % 4;
}

// 16 numbers from shared memory feed 64 multiply-adds.
__device__ inline void multiply(const Slices& slices, Sums& sums) {
#pragma unroll
  for (unsigned k = 0; k < depth; ++k) {
    float a[8], b[8];
    for (unsigned i = 0; i < 8; ++i) a[i] = slices.a[k][place(threadIdx.y, i)];
    for (unsigned j = 0; j < 8; ++j) b[j] = slices.b[k][place(threadIdx.x, j)];
    for (unsigned j = 0; j < 8; ++j) {
      for (unsigned turn = 0; turn < 8; ++turn) {
        const unsigned i = j % 2 == 1 ? 7 - turn : turn;  // Down one column, and up the next.
        sums[i][j] += a[i] * b[j];
      }
    }
  }
}

__device__ inline void store(const Sums& sums, float* c, std::size_t m, std::size_t n,
                             Corner corner) {
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
#pragma unroll
    for (unsigned j = 0; j < 8; ++j) {
      const std::size_t row = corner.row + place(threadIdx.y, i);
      const std::size_t col = corner.col + place(threadIdx.x, j);
      if (row < m && col < n) c[row * n + col] = sums[i][j];
    }
  }
}

// Four neighbors in a row. One vectorized load takes them all, if rows are aligned to 16 bytes.
template <bool Vectorized>
__device__ float4 four_at(Matrix m, std::size_t row, std::size_t col) {
  if (!Vectorized)
    return {m.at(row, col), m.at(row, col + 1), m.at(row, col + 2), m.at(row, col + 3)};
  float4 four = make_float4(0, 0, 0, 0);
  if (row < m.rows && col < m.cols)
    four = *reinterpret_cast<const float4*>(m.data + row * m.cols + col);
  return four;
}

// One thread's share in filling the slices: four numbers of A, and four of B.
struct Loader {
  unsigned element = 4 * (threadIdx.y * block_side + threadIdx.x);  // The first, in either slice.
  unsigned a_row = element / depth, a_col = element % depth;
  unsigned b_row = element / big_tile, b_col = element % big_tile;
  float4 of_a{}, of_b{};

  template <bool Vectorized>
  __device__ void fetch(Matrix a, Matrix b, Corner corner, std::size_t first) {
    of_b = four_at<Vectorized>(b, first + b_row, corner.col + b_col);
    of_a = four_at<Vectorized>(a, corner.row + a_row, first + a_col);
  }
  __device__ void put(Slices& slices) const {
    slices.a[a_col][a_row] = of_a.x;
    slices.a[a_col + 1][a_row] = of_a.y;
    slices.a[a_col + 2][a_row] = of_a.z;
    slices.a[a_col + 3][a_row] = of_a.w;
    *reinterpret_cast<float4*>(&slices.b[b_row][b_col]) = of_b;
  }
};
