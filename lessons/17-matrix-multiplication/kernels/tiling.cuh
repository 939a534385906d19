// Helpers for steps 5 to 7. They load, multiply and store as step 3 does, for tiles of any shape.
#pragma once

#include "async_copy.cuh"
#include "matrix.cuh"

// Divides a tile of C among the warps of a block, and a warp's part among its 32 lanes (threads).
// S has the sizes. The examples below are for LargeSizes, in 5_pipeline.cuh: a tile of 64 x 128 has
// 2 x 2 warps, a warp has 4 x 8 lanes, and a lane has 8 x 8 results.
template <class S>
struct Tiling : S {
  static constexpr unsigned lanes_down = 4, lanes_across = 8;
  static constexpr unsigned rows_per_warp = lanes_down * S::thread_rows;    // 32
  static constexpr unsigned cols_per_warp = lanes_across * S::thread_cols;  // 64
  static constexpr unsigned warps_down = S::rows / rows_per_warp;
  static constexpr unsigned warps_across = S::cols / cols_per_warp;
  static constexpr unsigned threads = 32 * warps_down * warps_across;  // 128

  using Sums = float[S::thread_rows][S::thread_cols];
  struct alignas(16) Slices {
    float a[S::depth][S::rows + 4];  // Transposed and padded, as in step 3.
    float b[S::depth][S::cols];
  };

  static unsigned tiles(std::size_t m, std::size_t n) {
    const std::size_t down = stopwatch::blocks_for(m, S::rows);
    const std::size_t across = stopwatch::blocks_for(n, S::cols);
    return stopwatch::checked_block_count(down * across);
  }
  __device__ static Corner corner(std::size_t n) {
    const auto across = static_cast<unsigned>((n + S::cols - 1) / S::cols);
    return {std::size_t{blockIdx.x / across} * S::rows, std::size_t{blockIdx.x % across} * S::cols};
  }

  __device__ static unsigned warp() { return threadIdx.x / 32; }
  __device__ static unsigned lane() { return threadIdx.x % 32; }

  // Lanes in the same row load the same values of A from shared memory, and lanes in the same
  // column load the same values of B. In this order, lanes 0 to 3, 4 to 7 and so on form squares,
  // so each four of them load only two different groups of values from a slice.
  //    0  2  4  6  8 10 12 14
  //    1  3  5  7  9 11 13 15
  //   16 18 20 22 24 26 28 30
  //   17 19 21 23 25 27 29 31
  __device__ static unsigned row_of_lane() { return lane() % 2 + lane() / 16 % 2 * 2; }
  __device__ static unsigned col_of_lane() { return lane() / 2 % lanes_across; }

  // The position in the tile of a thread's i-th row and j-th column. As in step 3, they come in
  // groups of four. Lane 3 of warp 0 has rows 4 to 7 and 20 to 23, and columns 4 to 7 and 36 to 39.
  __device__ static unsigned row(unsigned i) {
    const unsigned warp_row = warp() / warps_across, lane_row = row_of_lane();
    return warp_row * rows_per_warp + i / 4 * (4 * lanes_down) + lane_row * 4 + i % 4;
  }
  __device__ static unsigned col(unsigned j) {
    const unsigned warp_col = warp() % warps_across, lane_col = col_of_lane();
    return warp_col * cols_per_warp + j / 4 * (4 * lanes_across) + lane_col * 4 + j % 4;
  }
  // Without float4s, a thread computes every eighth column of C instead of groups of four. The
  // single floats that its warp stores are then consecutive.
  __device__ static unsigned spread_col(unsigned j) {
    const unsigned warp_col = warp() % warps_across, lane_col = col_of_lane();
    return warp_col * cols_per_warp + j * lanes_across + lane_col;
  }
};

// Returns how many of the `most` rows or columns from `first` on are inside a matrix with `end`.
__device__ inline int count_inside(std::size_t first, std::size_t end, unsigned most) {
  return first < end ? static_cast<int>(min(end - first, std::size_t{most})) : 0;
}

// Starts the copies of the slices that begin at column `first` of A and at row `first` of B.
template <class T, bool Vectorized>
__device__ void copy_slices(typename T::Slices& slices, Matrix a, Matrix b, Corner corner,
                            std::size_t first) {
  const int inside_k = count_inside(first, a.cols, T::depth);
  {  // Eight threads copy each row of A. They copy single floats, because they transpose it.
    const int row = static_cast<int>(threadIdx.x / 8), k = static_cast<int>(threadIdx.x % 8);
    const int inside_rows = count_inside(corner.row, a.rows, T::rows);
    const float* from = a.data + (corner.row + row) * a.cols + first + k;
#pragma unroll
    for (int i = 0; i < int{T::rows}; i += T::threads / 8) {
#pragma unroll
      for (int j = 0; j < int{T::depth}; j += 8) {
        copy_async<1>(&slices.a[k + j][row + i], from + i * a.cols + j,
                      i < inside_rows - row && j < inside_k - k);
      }
    }
  }
  // `across` threads copy each row of B.
  constexpr int floats = Vectorized ? 4 : 1;
  constexpr int across = Vectorized ? T::threads / T::depth : 32;
  const int k = static_cast<int>(threadIdx.x / across);
  const int col = static_cast<int>(threadIdx.x % across * floats);
  // A thread's columns must be in groups of four in the slice. So without float4s, each 32 columns
  // are stored in the order 0, 8, 16, 24, 1, 9, ...
  const int position = Vectorized ? col : col % 8 * 4 + col / 8;
  const int inside_cols = count_inside(corner.col, b.cols, T::cols);
  const float* from = b.data + (first + k) * b.cols + corner.col + col;
#pragma unroll
  for (int i = 0; i < int{T::depth}; i += T::threads / across) {
    if (!Vectorized) keep_in_register(from);
#pragma unroll
    for (int j = 0; j < int{T::cols}; j += across * floats) {
      copy_async<floats>(&slices.b[k + i][position + j], from + j,
                         i < inside_k - k && j < inside_cols - col);
    }
    from += T::threads / across * b.cols;
  }
}

template <class T>
__device__ void multiply_slices(const typename T::Slices& slices, typename T::Sums& sums) {
#pragma unroll
  for (unsigned k = 0; k < T::depth; ++k) {
    float a[T::thread_rows], b[T::thread_cols];
    for (unsigned i = 0; i < T::thread_rows; ++i) a[i] = slices.a[k][T::row(i)];
    for (unsigned j = 0; j < T::thread_cols; ++j) b[j] = slices.b[k][T::col(j)];
    for (unsigned i = 0; i < T::thread_rows; ++i) {
      for (unsigned step = 0; step < T::thread_cols; ++step) {
        const unsigned j = i % 2 == 1 ? T::thread_cols - 1 - step : step;  // Right, and then left.
        sums[i][j] += a[i] * b[j];
      }
    }
  }
}

// Calls write(address, value) for the thread's results that are inside C. The value is a float4 if
// Vectorized is true, and otherwise a float.
template <class T, bool Vectorized, class Write>
__device__ void write_results(const typename T::Sums& sums, float* c, std::size_t m, std::size_t n,
                              Write write) {
  const Corner corner = T::corner(n);
  const unsigned inside_rows = count_inside(corner.row, m, T::rows);
  const unsigned inside_cols = count_inside(corner.col, n, T::cols);
#pragma unroll
  for (unsigned i = 0; i < T::thread_rows; ++i) {
    float* row = c + (corner.row + T::row(i)) * n + corner.col;
#pragma unroll
    for (unsigned j = 0; j < T::thread_cols; j += Vectorized ? 4 : 1) {
      const float* sum = &sums[i][j];
      if constexpr (Vectorized) {
        if (T::row(i) >= inside_rows || T::col(j) >= inside_cols) continue;
        // A float4 needs four consecutive registers. Adding zero copies the sums into such
        // registers only here, so the compiler can choose faster ones for the main loop.
        write(reinterpret_cast<float4*>(row + T::col(j)),
              make_float4(sum[0] + 0, sum[1] + 0, sum[2] + 0, sum[3] + 0));
      } else {
        const unsigned col = T::spread_col(j);
        if (T::row(i) < inside_rows && col < inside_cols) write(row + col, *sum);
      }
    }
  }
}

// True if every row of B and of C starts at a multiple of 16 bytes.
inline bool can_vectorize(Matrix b, const float* c) {
  const auto is_aligned = [](const float* at) {
    return reinterpret_cast<std::uintptr_t>(at) % 16 == 0;
  };
  return b.cols % 4 == 0 && is_aligned(b.data) && is_aligned(c);
}
