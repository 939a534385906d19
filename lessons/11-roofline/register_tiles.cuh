// The last two steps of the product. A block of 16 x 16 threads makes a 128 x 128 tile of C, and
// each thread keeps 8 x 8 of its sums in registers.
#pragma once

#include "products.cuh"

constexpr unsigned big_tile = 128;
constexpr unsigned depth = 8;  // The columns of A, and rows of B, that are taken at a time.
constexpr unsigned block_side = big_tile / 8;
static_assert(4 * block_side * block_side == big_tile * depth,
              "A thread loads four of each slice.");
using Sums = float[8][8];

// A's slice lies on its side, so that a thread's numbers are neighbours in both. The padding ends
// the bank conflicts of turning it.
struct alignas(16) Slices {
  float a[depth][big_tile + 4];
  float b[depth][big_tile];
};

// Where in the tile a thread's i-th row or column lies: in two runs of four, half a tile apart.
// Each run is one 16-byte load, and neighbouring threads' runs touch.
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
      for (unsigned i = 0; i < 8; ++i) sums[i][j] += a[i] * b[j];
    }
  }
}

__device__ inline void store(const Sums& sums, Matrix c, Corner corner) {
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
#pragma unroll
    for (unsigned j = 0; j < 8; ++j) {
      c.set(corner.row + place(threadIdx.y, i), corner.col + place(threadIdx.x, j), sums[i][j]);
    }
  }
}

// Four neighbours in a row. Wide takes them in one load, which needs rows that start on 16 bytes.
template <bool Wide>
__device__ float4 four_at(Matrix m, std::size_t row, std::size_t col) {
  if (!Wide) return {m.at(row, col), m.at(row, col + 1), m.at(row, col + 2), m.at(row, col + 3)};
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

  template <bool Wide>
  __device__ void fetch(Matrix a, Matrix b, Corner corner, std::size_t first) {
    of_a = four_at<Wide>(a, corner.row + a_row, first + a_col);
    of_b = four_at<Wide>(b, first + b_row, corner.col + b_col);
  }
  __device__ void put(Slices& slices) const {
    slices.a[a_col][a_row] = of_a.x;
    slices.a[a_col + 1][a_row] = of_a.y;
    slices.a[a_col + 2][a_row] = of_a.z;
    slices.a[a_col + 3][a_row] = of_a.w;
    *reinterpret_cast<float4*>(&slices.b[b_row][b_col]) = of_b;
  }
};

// The loop of shared_tiles, with 64 sums a thread. The bounds hold it to registers enough for two
// blocks on a multiprocessor.
__global__ void __launch_bounds__(256, 2) register_tiles(Matrix a, Matrix b, Matrix c) {
  __shared__ Slices slices;
  const Corner corner = corner_of(c, big_tile);
  Loader loader;
  Sums sums = {};
  for (std::size_t first = 0; first < a.cols; first += depth) {
    loader.fetch<false>(a, b, corner, first);
    loader.put(slices);
    __syncthreads();
    multiply(slices, sums);
    __syncthreads();
  }
  store(sums, c, corner);
}

inline void launch_register_tiles(Matrix a, Matrix b, Matrix c) {
  register_tiles<<<tiles_of(c, big_tile), dim3(block_side, block_side)>>>(a, b, c);
}

// The next slices travel from memory while these are multiplied. They go into a second buffer,
// which nobody is reading, so one barrier a turn is enough.
template <bool Wide>
__global__ void __launch_bounds__(256, 2) tuned(Matrix a, Matrix b, Matrix c) {
  __shared__ Slices slices[2];
  const Corner corner = corner_of(c, big_tile);
  Loader loader;
  Sums sums = {};
  loader.fetch<Wide>(a, b, corner, 0);
  for (std::size_t first = 0; first < a.cols; first += depth) {
    Slices& current = slices[first / depth % 2];
    loader.put(current);
    __syncthreads();
    loader.fetch<Wide>(a, b, corner, first + depth);  // Not waited for until the next put.
    multiply(current, sums);
  }
  store(sums, c, corner);
}

inline void launch_tuned(Matrix a, Matrix b, Matrix c) {
  const auto rows_aligned = [](Matrix m) {
    return m.cols % 4 == 0 && reinterpret_cast<std::uintptr_t>(m.data) % 16 == 0;
  };
  if (rows_aligned(a) && rows_aligned(b)) {
    tuned<true><<<tiles_of(c, big_tile), dim3(block_side, block_side)>>>(a, b, c);
  } else {
    tuned<false><<<tiles_of(c, big_tile), dim3(block_side, block_side)>>>(a, b, c);
  }
}
