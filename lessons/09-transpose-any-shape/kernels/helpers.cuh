// What all the kernels use: their arguments, a load function, and helpers for aligned stores.
// A segment is the part of one output row that one block stores.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace any_shape {

// One transpose: out[col][row] = in[row][col], for row-major matrices that do not overlap.
struct Job {
  const float* in;
  float* out;
  std::size_t rows, cols;  // The shape of the input.
  cudaStream_t stream = nullptr;
};

constexpr unsigned sector_floats = 8;  // A sector has 32 bytes.
constexpr unsigned line_floats = 32;   // A cache line has 128 bytes.
constexpr unsigned floats_per_thread = 8;

// The number of floats from the previous boundary to `address`. It is 0 if `address` is aligned.
__host__ __device__ inline unsigned misalignment(const float* address, unsigned boundary_floats) {
  return reinterpret_cast<std::uintptr_t>(address) / sizeof(float) % boundary_floats;
}

// Divides and rounds up.
inline unsigned ceil_div(std::size_t value, std::size_t divisor) {
  return static_cast<unsigned>((value + divisor - 1) / divisor);
}

// If every output row starts on a sector boundary, no segment needs a shift or extra rows.
inline bool output_rows_aligned(const Job& job) {
  return job.rows % sector_floats == 0 && misalignment(job.out, sector_floats) == 0;
}

// A read-only load, with a hint that the L2 cache should fetch the whole 128-byte cache line, or
// the two lines of 256 bytes.
template <unsigned Bytes = 128>
__device__ float load_with_prefetch(const float* address) {
#if __CUDA_ARCH__ >= 750
  float value;
  if constexpr (Bytes == 256 && __CUDA_ARCH__ >= 800) {
    asm("ld.global.nc.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(address));
  } else {
    asm("ld.global.nc.L2::128B.f32 %0, [%1];" : "=f"(value) : "l"(address));
  }
  return value;
#else
  return __ldg(address);
#endif
}

// The rows of the input that one block loads. To shift its segments to the left, a block also needs
// some rows above its tile. For a tile of rows 64 to 127, first = 56, extra = 8 and count = 72.
struct InputRows {
  std::size_t first;
  unsigned extra, count;
};

// `tile_row` counts tiles from the top. `height` is a multiple of 8, and `extra_rows` is 8 or 0.
__device__ inline InputRows input_rows(unsigned tile_row, unsigned height, unsigned extra_rows,
                                       std::size_t rows) {
  const unsigned extra = tile_row == 0 ? 0 : extra_rows;  // There are no rows above the first tile.
  const std::size_t first = std::size_t{tile_row} * height - extra;
  return {first, extra, static_cast<unsigned>(min(rows - first, std::size_t{extra + height}))};
}

// The last segment of an output row also shifts by up to 7 floats. One more tile may be needed to
// store the floats after it.
inline unsigned count_tile_rows(std::size_t rows, unsigned height, unsigned extra_rows) {
  return ceil_div(rows + (extra_rows == 0 ? 0 : extra_rows - 1), height);
}

}  // namespace any_shape
