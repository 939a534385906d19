// The kernels for matrices with one short side. A block takes all of that side, and as much of
// the long one as it can hold. Its threads are dealt out over that tile, whatever its shape.
#pragma once

#include "pieces.cuh"

namespace any_shape {

constexpr unsigned thin_threads = 512;
constexpr unsigned thin_floats = thin_threads * turns;  // What a block can hold.

// The GPU has no instruction that divides integers. This multiplies by 2^32 / value instead,
// which is exact while i x value is below 2^32. `value` is at least 2.
struct Divisor {
  explicit Divisor(unsigned by) : value(by), inverse(0xFFFFFFFF / by + 1) {}

  struct Parts {
    unsigned quotient, remainder;
  };
  [[nodiscard]] __device__ Parts split(unsigned i) const {
    const unsigned quotient = __umulhi(i, inverse);
    return {quotient, i - quotient * value};
  }

  unsigned value, inverse;
};

// Lesson 08's padding: rows of an odd length put a column in 32 different banks.
__host__ __device__ inline unsigned padded(unsigned length) { return length | 1; }

// Few columns: the block's input is one unbroken run. It writes a piece of each output row.
static __global__ void __launch_bounds__(thin_threads) tall(Job job, Divisor cols, Divisor height) {
  extern __shared__ float staged[];
  const Band band = band_at(blockIdx.x, height.value, sector, job.rows);
  const float* run = job.in + band.start * cols.value;
  const unsigned length = band.count * cols.value;

  float held[turns] = {};
  for (unsigned turn = 0; turn < turns; ++turn) {
    const unsigned i = turn * thin_threads + threadIdx.x;
    if (i < length) held[turn] = __ldg(run + i);
  }
  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [r, c] = cols.split(turn * thin_threads + threadIdx.x);
    if (r < band.count) staged[r * padded(cols.value) + c] = held[turn];
  }
  __syncthreads();

  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [c, i] = height.split(turn * thin_threads + threadIdx.x);
    float* piece = job.out + c * job.rows + band.start;
    const unsigned r = band.shifted(i, piece);
    if (r < band.count && c < cols.value) piece[r] = staged[r * padded(cols.value) + c];
  }
}

inline unsigned tall_height(std::size_t cols) {
  return (thin_floats / cols - sector) / sector * sector;
}

inline void launch_tall(const Job& job) {
  const unsigned height = tall_height(job.cols);
  const std::size_t shared_bytes = (sector + height) * padded(job.cols) * sizeof(float);
  tall<<<bands_in(job.rows, height, sector), thin_threads, shared_bytes, job.stream>>>(
      job, Divisor(job.cols), Divisor(height));
}

// Few rows: the block reads a piece of each. Its output is one unbroken run.
static __global__ void __launch_bounds__(thin_threads) wide(Job job, Divisor rows, Divisor width) {
  extern __shared__ float staged[];
  const std::size_t col = std::size_t{blockIdx.x} * width.value;
  const auto count = static_cast<unsigned>(min(job.cols - col, std::size_t{width.value}));

  float held[turns] = {};
  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [r, c] = width.split(turn * thin_threads + threadIdx.x);
    if (r < rows.value && c < count) held[turn] = __ldg(job.in + r * job.cols + col + c);
  }
  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [r, c] = width.split(turn * thin_threads + threadIdx.x);
    if (r < rows.value) staged[c * padded(rows.value) + r] = held[turn];
  }
  __syncthreads();

  float* run = job.out + col * rows.value;
  for (unsigned turn = 0; turn < turns; ++turn) {
    // Rotated, so that each warp's store starts on a line wherever the run does.
    const unsigned i = (turn * thin_threads + threadIdx.x - floats_past(run, line)) % thin_floats;
    const auto [c, r] = rows.split(i);
    if (c < count) run[i] = staged[c * padded(rows.value) + r];
  }
}

inline unsigned wide_width(std::size_t rows) { return thin_floats / rows / sector * sector; }

inline void launch_wide(const Job& job) {
  const unsigned width = wide_width(job.rows);
  const std::size_t shared_bytes = width * padded(job.rows) * sizeof(float);
  wide<<<pieces_in(job.cols, width), thin_threads, shared_bytes, job.stream>>>(
      job, Divisor(job.rows), Divisor(width));
}

}  // namespace any_shape
