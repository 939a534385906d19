// Step 6: one function that picks a kernel for any shape. To use it in your own code, copy this
// folder. It needs C++17, and nothing else from the course.
#pragma once

#include "3_across.cuh"
#include "4_tall.cuh"
#include "5_wide.cuh"

namespace any_shape {

enum class Kernel : std::uint8_t { copy, tall, wide, half_tiles, tiles };

// A thin kernel serves for as long as its pieces are a line long or more.
constexpr std::size_t most_tall_cols = thin_floats / (line + sector);
constexpr std::size_t most_wide_rows = thin_floats / line;

inline Kernel kernel_for(std::size_t rows, std::size_t cols) {
  if (rows == 1 || cols == 1) return Kernel::copy;
  if (cols <= most_tall_cols && cols <= rows) return Kernel::tall;
  if (rows <= most_wide_rows) return Kernel::wide;
  // A small matrix needs more blocks than whole tiles would give it.
  return rows * cols < 1 << 24 ? Kernel::half_tiles : Kernel::tiles;
}

// One strip at a time is fastest, unless strips share lines and one strip's reads and writes pass a
// fifth of the L2. Then a shared line would be gone before the next strip came for it.
inline unsigned strips_together(const Job& job, std::size_t l2_bytes) {
  const bool lines_shared = job.cols % line != 0 || floats_past(job.in, line) != 0;
  const std::size_t strip_bytes = 2 * job.rows * tile_width * sizeof(float);
  return lines_shared && strip_bytes > l2_bytes / 5 ? many_strips : 1;
}

template <unsigned Height>
void launch_best_tiles(const Job& job) {
  int device = 0, l2_bytes = 0;  // If these calls fail, so does the launch.
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, device);
  if (job.rows % sector == 0 && floats_past(job.out, sector) == 0) {
    launch_tiles<Height, 0>(job, strips_together(job, l2_bytes));
  } else {
    launch_tiles<Height, sector>(job, strips_together(job, l2_bytes));
  }
}

// Queues out[col][row] = in[row][col] on `stream`, for row-major matrices in device memory that do
// not overlap. It allocates nothing and waits for nothing, and returns what cudaGetLastError does.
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
    case Kernel::half_tiles:
      launch_best_tiles<32>(job);
      break;
    case Kernel::tiles:
      launch_best_tiles<64>(job);
      break;
  }
  return cudaGetLastError();
}

}  // namespace any_shape
