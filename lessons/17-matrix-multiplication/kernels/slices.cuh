// How steps 3 and 4 copy A and B to shared memory. A block computes a 128 x 128 tile of C. For that
// tile, it loads one slice at a time: 8 columns of A, and the 8 rows of B that belong to them.
#pragma once

#include "matrix.cuh"

constexpr unsigned block_tile = 128;  // The rows and columns of C per block.
constexpr unsigned thread_tile = 8;   // The rows and columns of C per thread.
constexpr unsigned depth = 8;         // A slice has this many columns of A, or rows of B.
constexpr unsigned block_side = block_tile / thread_tile;  // A block has 16 x 16 threads.
constexpr unsigned block_threads = block_side * block_side;
static_assert(4 * block_threads == block_tile * depth,
              "Each thread must load four values of each slice.");

// A's slice is stored transposed, so that a thread's values are consecutive in both slices. The
// padding prevents bank conflicts while it is transposed.
struct alignas(16) Slices {
  float a[depth][block_tile + 4];
  float b[depth][block_tile];
};

// Loads four consecutive values of a row. A vectorized load needs rows aligned to 16 bytes.
template <bool Vectorized>
__device__ float4 load_four(Matrix m, std::size_t row, std::size_t col) {
  if (!Vectorized)
    return {m.at(row, col), m.at(row, col + 1), m.at(row, col + 2), m.at(row, col + 3)};
  float4 four = make_float4(0, 0, 0, 0);
  if (row < m.rows && col < m.cols)
    four = *reinterpret_cast<const float4*>(m.data + row * m.cols + col);
  return four;
}

// Copies one thread's part of the slices, four values of A and four of B, through its registers.
struct Loader {
  unsigned element = 4 * (threadIdx.y * block_side + threadIdx.x);  // The first of the four.
  unsigned a_row = element / depth, a_col = element % depth;
  unsigned b_row = element / block_tile, b_col = element % block_tile;
  float4 of_a{}, of_b{};

  // The slices begin at column `first` of A, and at row `first` of B.
  template <bool Vectorized>
  __device__ void load_from_global(Matrix a, Matrix b, Corner corner, std::size_t first) {
    of_b = load_four<Vectorized>(b, first + b_row, corner.col + b_col);
    of_a = load_four<Vectorized>(a, corner.row + a_row, first + a_col);
  }
  __device__ void store_to_shared(Slices& slices) const {
    slices.a[a_col][a_row] = of_a.x;
    slices.a[a_col + 1][a_row] = of_a.y;
    slices.a[a_col + 2][a_row] = of_a.z;
    slices.a[a_col + 3][a_row] = of_a.w;
    *reinterpret_cast<float4*>(&slices.b[b_row][b_col]) = of_b;
  }
};
