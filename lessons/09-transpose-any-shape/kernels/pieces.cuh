// What the kernels share: the job, a load, and how to cut the output's rows at whole sectors.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace any_shape {

// out[col][row] = in[row][col], for row-major matrices that do not overlap.
struct Job {
  const float* in;
  float* out;
  std::size_t rows, cols;  // Of the input.
  cudaStream_t stream = nullptr;
};

constexpr unsigned sector = 8;  // In floats: 32 bytes.
constexpr unsigned line = 32;   // And 128 bytes.
constexpr unsigned turns = 8;   // The floats that a thread moves.

__host__ __device__ inline unsigned floats_past(const float* address, unsigned boundary) {
  return reinterpret_cast<std::uintptr_t>(address) / sizeof(float) % boundary;
}

inline unsigned pieces_in(std::size_t length, std::size_t piece) {
  return static_cast<unsigned>((length + piece - 1) / piece);
}

// A read-only load, with a hint that the L2 should fetch all of its 128-byte line.
__device__ inline float load_with_line(const float* address) {
#if __CUDA_ARCH__ >= 750
  float value;
  asm("ld.global.nc.L2::128B.f32 %0, [%1];" : "=f"(value) : "l"(address));
  return value;
#else
  return __ldg(address);
#endif
}

// The input's rows that a block loads. They start `lead` rows above its own, so that it can move
// each of its pieces of the output back to the start of a sector.
struct Band {
  std::size_t start;
  unsigned lead, count;

  // Which of these rows is element i of the piece of output that would start at `piece`. A result
  // of `count` or more, as it is when this wraps below zero, is outside the matrix.
  [[nodiscard]] __device__ unsigned shifted(unsigned i, const float* piece) const {
    return lead + i - floats_past(piece, sector);
  }
};

// For the index-th block down. `height` is a multiple of a sector, and `reach` a sector or 0.
__device__ inline Band band_at(unsigned index, unsigned height, unsigned reach, std::size_t rows) {
  const unsigned lead = index == 0 ? 0 : reach;
  const std::size_t start = std::size_t{index} * height - lead;
  return {start, lead, static_cast<unsigned>(min(rows - start, std::size_t{lead + height}))};
}

// The last piece can move back by 7 rows too, and then one more band must take them.
inline unsigned bands_in(std::size_t rows, unsigned height, unsigned reach) {
  return pieces_in(rows + (reach == 0 ? 0 : reach - 1), height);
}

}  // namespace any_shape
