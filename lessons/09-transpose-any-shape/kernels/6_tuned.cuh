// Step 6: one function that chooses a kernel for any shape. To use it in your own code, copy this
// folder. It needs C++17, and nothing else from the course.
#pragma once

#include "1_plain_tiles.cuh"
#include "3_across.cuh"
#include "4_tall.cuh"
#include "5_wide.cuh"
#include "huge_tiles.cuh"
#include "long_tiles.cuh"

namespace any_shape {

enum class Kernel : std::uint8_t { copy, tall, wide, long_tiles, half_tiles, tiles, huge_tiles };

// A tall block must have room for 128 rows, and a wide block for one cache line of each row.
constexpr std::size_t max_tall_cols = block_floats / long_height;
constexpr std::size_t max_wide_rows = block_floats / line_floats;
constexpr std::size_t max_long_cols = 512;
constexpr std::size_t min_huge_side = 3072;

inline Kernel kernel_for(std::size_t rows, std::size_t cols) {
  if (rows == 1 || cols == 1) return Kernel::copy;
  if (cols <= max_tall_cols && cols <= rows) return Kernel::tall;
  if (rows <= max_wide_rows) return Kernel::wide;
  if (cols <= max_long_cols && rows * cols >= 1 << 23) return Kernel::long_tiles;
  if (std::min(rows, cols) >= min_huge_side && rows * cols >= 1 << 25 && cols % line_floats != 0) {
    return Kernel::huge_tiles;
  }
  // For a small matrix, tiles of half the height give twice as many blocks to keep the SMs busy.
  return rows * cols < 1 << 24 ? Kernel::half_tiles : Kernel::tiles;
}

inline std::size_t l2_bytes() {
  int device = 0, bytes = 1;  // If the next two calls fail, the launch fails too.
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, device);
  return bytes;
}

template <unsigned Height>
void launch_best_tiles(const Job& job) {
  if (output_rows_aligned(job)) {
    launch_plain_tiles_in_groups<Height>(job, choose_group_cols(job, l2_bytes()));
  } else {
    launch_aligned_stores_in_groups<Height>(job, choose_group_cols(job, l2_bytes()));
  }
}

// Queues out[col][row] = in[row][col] on `stream`, for row-major matrices in device memory that do
// not overlap. It does not allocate or synchronize. It returns the result of cudaGetLastError().
inline cudaError_t transpose(const float* in, float* out, std::size_t rows, std::size_t cols,
                             cudaStream_t stream = nullptr) {
  if (rows == 0 || cols == 0) return cudaSuccess;
  const Job job{in, out, rows, cols, stream};
  switch (kernel_for(rows, cols)) {
    case Kernel::copy:
      cudaMemcpyAsync(out, in, rows * cols * sizeof(float), cudaMemcpyDefault, stream);
      break;
    case Kernel::tall:
      launch_tall(job);
      break;
    case Kernel::wide:
      launch_wide(job);
      break;
    case Kernel::long_tiles:
      launch_long_tiles(job);
      break;
    case Kernel::half_tiles:
      launch_best_tiles<tile_height / 2>(job);
      break;
    case Kernel::tiles:
      launch_best_tiles<tile_height>(job);
      break;
    case Kernel::huge_tiles:
      launch_huge_tiles(job, l2_bytes());
      break;
  }
  return cudaGetLastError();
}

}  // namespace any_shape
